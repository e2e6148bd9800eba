withdraw_step = pipeline.step("withdraw")
collect_step = pipeline.step("collect")
advise_step = pipeline.step("advise")
compare_step = pipeline.step("compare")


rule withdraw:
    """Remove tables and figures that were made from another config, other files or other code."""
    input:
        request=withdraw_step.request,
        digests=withdraw_step.needs("digests"),
    output:
        request=pipeline.path("manifests/requests/{name}/request.json"),
    log:
        withdraw_step.log,
    wildcard_constraints:
        name=f"config|paper|{pipeline.KEYED}",
    localrule: True
    threads: withdraw_step.threads
    resources:
        **withdraw_step.resources,
    params:
        command=withdraw_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule collect:
    """Gather the runs into the table, and record how they were made."""
    input:
        request=collect_step.withdrawn,
        prepared=collect_step.prepared,
        runs=collect_step.needs("runs"),
        scores=collect_step.needs("scores"),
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
    """Compare the settings across seeds and controls, and write the recommended embeddings."""
    input:
        runs=pipeline.path("index.json"),
        components=advise_step.needs("components"),
        groups=advise_step.needs("groups"),
    output:
        summary=report(pipeline.path("summary.csv"), caption="../captions/summary.rst", category="Tables"),
        advice=pipeline.path("advice.json"),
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


rule compare:
    """Compare the methods across the data sets."""
    input:
        runs=compare_step.needs("runs"),
    output:
        comparison=pipeline.path("comparison/comparison.json"),
    log:
        compare_step.log,
    threads: compare_step.threads
    resources:
        **compare_step.resources,
    params:
        command=compare_step.command,
    shell:
        "{params.command} {threads} >{log:q}"
