"""Causes that lie in the structure of a pytree, or in a class that should be one."""
