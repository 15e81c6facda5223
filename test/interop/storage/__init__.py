"""Folders and object stores: how they are named, reached and kept within bounds."""
