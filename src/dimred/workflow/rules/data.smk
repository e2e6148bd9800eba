digest_step = pipeline.step("digest")
fetch_step = pipeline.step("fetch")
prepare_step = pipeline.step("prepare")
shuffle_step = pipeline.step("shuffle")
space_step = pipeline.step("space")


checkpoint digest:
    """Take the digests of your files. No other rule depends on them, so touching one refits nothing."""
    input:
        files=digest_step.files,
    output:
        digests=pipeline.path("cache/digests/{name}/digests.json"),
    log:
        digest_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    localrule: True
    threads: digest_step.threads
    resources:
        **digest_step.resources,
    params:
        command=digest_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule fetch:
    """Download a data set, once. It runs locally, since compute nodes often have no network."""
    output:
        folder=directory(pipeline.path("cache/downloads/{name}")),
    log:
        fetch_step.log,
    wildcard_constraints:
        name="[0-9a-f]{16}",
    localrule: True
    threads: fetch_step.threads
    resources:
        **fetch_step.resources,
    params:
        command=fetch_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


checkpoint prepare:
    """Read a data set, and store its annotations in data/ and its values, by their digest, in values/."""
    input:
        digests=prepare_step.needs("digests"),
        downloads=prepare_step.needs("downloads"),
    output:
        variants=pipeline.path("cache/prepared/{name}/variants.json"),
    log:
        prepare_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    threads: prepare_step.threads
    resources:
        **prepare_step.resources,
    params:
        command=prepare_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule shuffle:
    """Shuffle each column of the values, for the controls."""
    input:
        values=shuffle_step.needs("values"),
    output:
        values=pipeline.path("values/{name}/values.json"),
    log:
        shuffle_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    group:
        shuffle_step.group
    threads: shuffle_step.threads
    resources:
        **shuffle_step.resources,
    params:
        command=shuffle_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule space:
    """Build the space in which samples are compared: denoised, corrected for batches, under a distance."""
    input:
        values=space_step.needs("values"),
        real_space=space_step.needs("real_space"),
    output:
        space=pipeline.path("spaces/{name}/space.json"),
    log:
        space_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    group:
        space_step.group
    threads: space_step.threads
    resources:
        **space_step.resources,
    params:
        command=space_step.command,
    shell:
        "{params.command} {threads} >{log:q}"
