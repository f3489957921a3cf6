"""Arrays that do not fit an operation: by shape, by dtype, as an index or as a key."""
