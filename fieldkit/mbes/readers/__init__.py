"""Files of soundings in their several formats, and tables of ground-truth stations."""
