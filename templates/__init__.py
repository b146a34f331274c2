"""Import maps for known sources, in `maps/`."""
