# Slurm, through the official executor plugin (the `slurm` extra). docs/cluster.md says how to adapt it.
executor: slurm
jobs: 100 # submissions queued or running at once
cores: 8 # the most that one submission asks for; no more than a node has
local-cores: 2
retries: 2 # each retry asks for twice the memory and time
keep-going: true
rerun-incomplete: true
scheduler: greedy
latency-wait: 60 # seconds for a shared file system to show a finished file
# default-resources: {slurm_partition: normal, slurm_account: my_lab}
# Without an accounting database (where `sacct` fails), the executor needs:
# slurm-status-command: squeue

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
