"""Distances and nearest neighbours.

`scaling` turns rows into points and `search` finds their neighbours. `tables` measures all distances to
given rows, and `exhaustive` finds neighbours in such tables.
"""
