"""Weights and lengths. The estimates of numbers are in `scoring/removal.py`, since `score` gives them too."""
