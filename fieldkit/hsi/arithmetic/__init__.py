"""Curves, the two kinds of model, and their validation: arrays in, results out."""
