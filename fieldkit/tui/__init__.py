"""The screens. What keys do is plain Python (`keyer`, `draft`, `layout`); Textual only draws it."""
