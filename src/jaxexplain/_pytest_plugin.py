"""`pytest --jaxexplain`."""
