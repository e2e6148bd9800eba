# dimred's rules, for `include:` and `module`.
#
# The {name} of a cached result ends in a key of all that decides it, so a result that exists is current.
# `needs("role")` gives a job's inputs in that role, and `command` starts the module in dimred.steps that is
# called like the rule. docs/architecture.md has the rule graph.
from snakemake.utils import min_version

from dimred.steps.pool import start_pool

min_version("9.27")

if workflow.is_main_process and not workflow.output_settings.dryrun:
    start_pool()  # first, so that the workers load their libraries while the config is read

from dimred.planning.pipeline import Pipeline

pipeline = Pipeline(config, workflow, checkpoints)


envvars:
    *pipeline.envvars,


report: "captions/workflow.rst"


include: "rules/data.smk"
include: "rules/reduce.smk"
include: "rules/score.smk"
include: "rules/collect.smk"
include: "rules/present.smk"


onstart:
    pipeline.begin()


onsuccess:
    pipeline.succeed()


onerror:
    pipeline.fail()
