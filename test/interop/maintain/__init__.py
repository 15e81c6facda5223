"""The functions that compact, rescale, drop, restore and reclaim, also beside a streaming job."""
