"""Python asks for the value of a tracer, keeps one too long, or writes into an array."""
