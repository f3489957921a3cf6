"""Values that are not arrays, where an array is needed."""
