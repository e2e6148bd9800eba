neighbors_step = pipeline.step("neighbors")
reduce_step = pipeline.step("reduce")
publish_step = pipeline.step("publish")
embedding_step = pipeline.step("embedding")


rule neighbors:
    """Find each sample's nearest neighbours, for all the runs that need this graph."""
    input:
        values=neighbors_step.needs("values"),
        space=neighbors_step.needs("space"),
    output:
        graph=pipeline.path("cache/graphs/{name}/graph.npz"),
    log:
        neighbors_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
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
        values=reduce_step.needs("values"),
        space=reduce_step.needs("space"),
        graph=reduce_step.needs("graph"),
    output:
        fit=pipeline.path("fits/{name}/fit.json"),
        embedding=pipeline.path("fits/{name}/embedding.npy"),
    log:
        reduce_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    group:
        reduce_step.group
    threads: reduce_step.threads
    resources:
        **reduce_step.resources,
    params:
        command=reduce_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule publish:
    """Write the folders in runs/: each fit's files, and its embedding with the ids and metadata."""
    input:
        fits=publish_step.needs("embeddings"),
        values=publish_step.needs("values"),
    output:
        folders=pipeline.path("cache/published/{name}/published.json"),
    log:
        publish_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    localrule: True
    threads: publish_step.threads
    resources:
        **publish_step.resources,
    params:
        command=publish_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule embedding:
    """Hand a run's embedding to a rule of yours: see `pipeline.embedding`."""
    input:
        request=embedding_step.withdrawn,
        prepared=embedding_step.prepared,
        fit=embedding_step.needs("fit"),
    output:
        embedding=pipeline.path("cache/embeddings/{name}/embedding.npy"),
        ids=pipeline.path("cache/embeddings/{name}/ids.csv"),
    log:
        embedding_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    localrule: True
    threads: embedding_step.threads
    resources:
        **embedding_step.resources,
    params:
        command=embedding_step.command,
    shell:
        "{params.command} {threads} >{log:q}"
