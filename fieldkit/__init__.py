"""Key, check, score and export river habitat surveys, offline."""

__version__ = "0.1.0"
