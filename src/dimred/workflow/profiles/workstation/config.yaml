# One machine. `dimred run` uses this profile unless it is given another.
cores: all
scheduler: greedy # the default scheduler starts a solver for every job, which takes longer than a small fit
rerun-incomplete: true
# To keep jobs from running together when they would not fit in memory, state how much they may use:
# resources: {mem_mb: 16000}
