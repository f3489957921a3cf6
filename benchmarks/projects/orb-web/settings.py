CONFIG = {
    "seed": 11,
    # the web
    "spokes": 5,
    "rings": 3,
    "n_webs": 16,
    "n_heldout": 6,
    # the network
    "node_features": 3,
    "edge_features": 2,
    "hidden": 8,
    "message": 8,
    "rounds": 2,
    # the fit
    "lr": 2e-2,
    "clip": 1.0,
    "steps": 30,
}
