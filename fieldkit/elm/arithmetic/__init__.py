"""The network, its baselines and their validation: arrays in, results out."""
