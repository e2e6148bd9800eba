"""Distances and nearest neighbours.

`space` turns rows into points and `search` finds their neighbours. `distance_tables` measures all
distances to given rows, and `exhaustive` finds neighbours in such tables.
"""
