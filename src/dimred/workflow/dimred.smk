# dimred's rules, for `include:` and `module`. The plan in dimred.experiment tells each job what to do.
from snakemake.utils import min_version

from dimred.planning.pipeline import Pipeline

min_version("9.27")

pipeline = Pipeline(config, workflow)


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
