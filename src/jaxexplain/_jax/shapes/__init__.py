"""What a call gives for arguments of which only the types are known. JAX is the authority."""
