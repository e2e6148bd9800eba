# Snakemake reads profiles/default beside the Snakefile.
logger: dimred # a progress bar and a summary; the details go to .snakemake/log
scheduler: greedy # the default scheduler starts a solver for every job, which takes longer than a small fit
