reference_step = pipeline.step("reference")
evaluate_step = pipeline.step("evaluate")
components_step = pipeline.step("components")


rule reference:
    """Do the scores' work on the original data, once for all of its runs."""
    input:
        reference_step.inputs,
    output:
        folder=directory(reference_step.folder),
    log:
        reference_step.log,
    group:
        reference_step.group
    threads: reference_step.threads
    resources:
        **reference_step.resources,
    params:
        command=reference_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule evaluate:
    """Score embeddings against the data they were made from."""
    input:
        evaluate_step.inputs,
    output:
        folder=directory(evaluate_step.folder),
    log:
        evaluate_step.log,
    group:
        evaluate_step.group
    threads: evaluate_step.threads
    resources:
        **evaluate_step.resources,
    params:
        command=evaluate_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule components:
    """Estimate how many components a data set has."""
    input:
        components_step.inputs,
    output:
        folder=directory(components_step.folder),
    log:
        components_step.log,
    group:
        components_step.group
    threads: components_step.threads
    resources:
        **components_step.resources,
    params:
        command=components_step.command,
    shell:
        "{params.command} {threads} >{log:q}"
