from collections import Counter

import jax
import jax.numpy as jnp


def describe(gene):
    codons = Counter(gene[i : i + 3] for i in range(0, len(gene), 3))
    return {"codons": codons, "length": len(gene) // 3}


@jax.jit
def adaptation(profile, fitness):
    total = sum(count * fitness[codon] for codon, count in profile["codons"].items())
    return total / profile["length"]


score = adaptation(describe("ATGGCTGCTAAA"), {"ATG": 1.0, "GCT": 0.5, "AAA": 0.0})
assert jnp.isclose(score, 0.5)
