"""Turns an exception into facts, without running the user's code. `Evidence` is the way in."""
