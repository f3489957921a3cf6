import jax
import jax.numpy as jnp

ALPHABET = "-GAS"
MASSES = jnp.array([0.0, 57.0, 71.0, 87.0])


def encode(peptides):
    encoded = [[ALPHABET.index(residue) for residue in peptide] for peptide in peptides]
    width = max(map(len, encoded))
    encoded = [row + [0] * (width - len(row)) for row in encoded]
    return jnp.asarray(encoded, dtype=jnp.int32)


def mass(tokens):
    return MASSES[tokens].sum() + 18.0


masses = jax.vmap(mass)(encode(["GAS", "GGA", "AS", "SSS"]))
assert masses.tolist() == [233.0, 203.0, 176.0, 279.0]
