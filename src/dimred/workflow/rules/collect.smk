collect_step = pipeline.step("collect")
advise_step = pipeline.step("advise")


rule collect:
    """Gather the runs into the table, and record how they were made."""
    input:
        collect_step.inputs,
    output:
        table=report(pipeline.path("metrics.csv"), caption="../captions/metrics.rst", category="Tables"),
        runs=pipeline.path("index.json"),
        provenance=pipeline.path("provenance.json"),
        usage=pipeline.path("resources.csv"),
    log:
        collect_step.log,
    localrule: True
    threads: collect_step.threads
    resources:
        **collect_step.resources,
    params:
        command=collect_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule advise:
    """Compare the settings across seeds and controls, and recommend an embedding."""
    input:
        advise_step.inputs,
    output:
        summary=report(pipeline.path("summary.csv"), caption="../captions/summary.rst", category="Tables"),
        advice=pipeline.path("advice.json"),
        recommended=directory(pipeline.path("recommended")),
        associations=pipeline.path("associations.csv"),
        stability=pipeline.path("ica_stability.csv"),
    log:
        advise_step.log,
    threads: advise_step.threads
    resources:
        **advise_step.resources,
    params:
        command=advise_step.command,
    shell:
        "{params.command} {threads} >{log:q}"
