reference_step = pipeline.step("reference")
evaluate_step = pipeline.step("evaluate")
components_step = pipeline.step("components")
groups_step = pipeline.step("groups")


rule reference:
    """Do the scores' work on a space, once for all of its runs."""
    input:
        values=reference_step.needs("values"),
        space=reference_step.needs("space"),
    output:
        reference=pipeline.path("cache/references/{name}/reference.npz"),
    log:
        reference_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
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
    """Score embeddings in the space of their data set."""
    input:
        embeddings=evaluate_step.needs("embeddings", "embedding.npy"),
        values=evaluate_step.needs("values"),
        space=evaluate_step.needs("space"),
        reference=evaluate_step.needs("reference"),
    output:
        scores=pipeline.path("scores/{name}/scored.json"),
    log:
        evaluate_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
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
        values=components_step.needs("values"),
        space=components_step.needs("space"),
    output:
        components=pipeline.path("cache/components/{name}/components.json"),
    log:
        components_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    group:
        components_step.group
    threads: components_step.threads
    resources:
        **components_step.resources,
    params:
        command=components_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule groups:
    """Find which islands of one data set's best maps are separate in the data."""
    input:
        runs=groups_step.needs("runs"),
        scores=groups_step.needs("scores"),
    output:
        groups=pipeline.path("cache/groups/{name}/groups.json"),
    log:
        groups_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    group:
        groups_step.group
    threads: groups_step.threads
    resources:
        **groups_step.resources,
    params:
        command=groups_step.command,
    shell:
        "{params.command} {threads} >{log:q}"
