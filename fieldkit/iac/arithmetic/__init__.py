"""The network itself: records in, suggestions out."""
