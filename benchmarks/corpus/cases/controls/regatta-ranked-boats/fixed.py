import jax


@jax.jit
def corrected(elapsed, handicap):
    return elapsed * handicap


def standings(fleet):
    results = []
    for name, (elapsed, handicap) in fleet.items():
        results.append({"boat": name, "time": float(corrected(elapsed, handicap))})
    return sorted(results, key=lambda result: result["time"])


table = standings({"tern": (60.0, 1.0), "skua": (70.0, 0.5)})
assert table[0]["boat"] == "skua"
