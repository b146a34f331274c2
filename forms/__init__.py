"""Form definitions, and in `rules/` the points tables and curves that score them."""
