"""The indices: counts in, results out."""
