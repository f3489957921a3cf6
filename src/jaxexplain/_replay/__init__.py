"""Reads the user's source forward, on shapes and types alone, to learn where each value came from.

No code of the user's or of a library's is run. README.md in this folder says why it is done so.
"""
