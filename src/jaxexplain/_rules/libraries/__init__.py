"""Mistakes in the use of one library."""
