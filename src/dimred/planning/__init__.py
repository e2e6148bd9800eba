"""From a config to jobs: their keys, inputs and resources.

Snakemake imports this package whenever it parses the Snakefile, so it loads nothing heavier than NumPy.
"""
