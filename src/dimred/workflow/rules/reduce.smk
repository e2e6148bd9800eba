neighbors_step = pipeline.step("neighbors")
reduce_step = pipeline.step("reduce")


rule neighbors:
    """Find each sample's nearest neighbours, for all the runs that need this graph."""
    input:
        neighbors_step.inputs,
    output:
        folder=directory(neighbors_step.folder),
    log:
        neighbors_step.log,
    group:
        neighbors_step.group
    threads: neighbors_step.threads
    resources:
        **neighbors_step.resources,
    params:
        command=neighbors_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule reduce:
    """Fit one method with one setting and one seed."""
    input:
        reduce_step.inputs,
    output:
        folder=directory(reduce_step.folder),
    log:
        reduce_step.log,
    group:
        reduce_step.group
    threads: reduce_step.threads
    resources:
        **reduce_step.resources,
    params:
        command=reduce_step.command,
    shell:
        "{params.command} {threads} >{log:q}"
