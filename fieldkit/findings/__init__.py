"""What the surveys say: which sites are worst and why, what would mend them, and what has changed.

The calculations take surveys and a rulebook, and return named values. `report` puts those in words and tables, and
`data` in JSON.
"""
