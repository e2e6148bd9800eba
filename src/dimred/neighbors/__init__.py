"""Nearest neighbours: `space` prepares the rows, `search` finds the neighbours."""
