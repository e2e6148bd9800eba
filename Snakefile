# Describe the experiment in config.yaml, then run: snakemake --cores 8
import dimred

# A config given with --configfile replaces config.yaml, where Snakemake would merge the two.
if not workflow.overwrite_configfiles:

    configfile: "config.yaml"


include: dimred.WORKFLOW


rule all:
    """The table, the advice, the figures and the report."""
    default_target: True
    input:
        pipeline.targets,
