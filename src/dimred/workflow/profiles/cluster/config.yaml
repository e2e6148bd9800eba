# Any scheduler with a submit command (the `cluster` extra). docs/cluster.md says how to adapt it.
executor: cluster-generic
# This one is for PBS Pro and OpenPBS. `runtime` is in minutes.
cluster-generic-submit-cmd: >-
  qsub -V -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$(({resources.runtime} * 60))
cluster-generic-cancel-cmd: qdel
jobs: 100 # submissions queued or running at once
cores: 8 # the most that one submission asks for; no more than a node has
local-cores: 2
retries: 2 # each retry asks for twice the memory and time
keep-going: true
rerun-incomplete: true
scheduler: greedy
latency-wait: 60 # seconds for a shared file system to show a finished file

# Quick jobs of one rule travel together, this many to a submission.
group-components:
  quick_shuffle: 40
  quick_space: 40
  quick_neighbors: 40
  quick_reduce: 40
  quick_reference: 40
  quick_evaluate: 40
  quick_components: 40
  quick_groups: 40
  quick_draw: 40
