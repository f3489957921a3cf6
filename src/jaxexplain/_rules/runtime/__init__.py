"""Mistakes about the state of the process: its buffers, devices, classes and version of JAX."""
