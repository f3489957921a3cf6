"""From a value to the place in the user's source that made it."""
