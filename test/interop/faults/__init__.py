"""Damaged files, failing calls, cancels, races and long runs."""
