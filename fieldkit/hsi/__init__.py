"""Fitted habitat suitability: arrays in, results out. The method and its evidence marks are in docs/hsi.md."""
