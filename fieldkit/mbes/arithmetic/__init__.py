"""Features, classifiers and clusters: arrays in, results out."""
