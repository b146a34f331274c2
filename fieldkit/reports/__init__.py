"""What people are handed: text for the terminal, JSON, exports and workbooks."""
