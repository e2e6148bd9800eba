# Snakemake reads this beside the Snakefile. Its default scheduler starts a solver for every job.
scheduler: greedy
