"""Loops, branches and mapped axes."""
