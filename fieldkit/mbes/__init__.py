"""Seabed substrate from the shape of the bed round each sounding. Arrays in, results out; see docs/mbes.md.

Coordinates are projected metres, and z is positive up.
"""
