"""Invertebrate indices from counts of taxa."""
