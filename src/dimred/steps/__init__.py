"""What each rule runs: read inputs, call the layers below, write outputs.

A step is a module with `run(job)`. It writes into `job.out`, whose files are moved into place only when the
step has finished. On a cluster every job is a new process, so a step imports only what it uses.
"""
