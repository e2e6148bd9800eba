"""From a config to tasks: the config model, the grid, each result's identity and where it lives.

Snakemake imports this package whenever it parses the Snakefile, so it loads nothing heavier than NumPy.
"""
