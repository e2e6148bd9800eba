fetch_step = pipeline.step("fetch")
standardize_step = pipeline.step("standardize")
shuffle_step = pipeline.step("shuffle")


rule fetch:
    """Download a data set, once. It runs locally, since compute nodes often have no network."""
    input:
        fetch_step.inputs,
    output:
        folder=directory(fetch_step.folder),
    log:
        fetch_step.log,
    localrule: True
    threads: fetch_step.threads
    resources:
        **fetch_step.resources,
    params:
        command=fetch_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule standardize:
    """Read a data set, set its ids and metadata aside, and prepare its features."""
    input:
        standardize_step.inputs,
    output:
        folder=directory(standardize_step.folder),
    log:
        standardize_step.log,
    group:
        standardize_step.group
    threads: standardize_step.threads
    resources:
        **standardize_step.resources,
    params:
        command=standardize_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule shuffle:
    """Shuffle each column of a prepared data set, for the controls."""
    input:
        shuffle_step.inputs,
    output:
        folder=directory(shuffle_step.folder),
    log:
        shuffle_step.log,
    group:
        shuffle_step.group
    threads: shuffle_step.threads
    resources:
        **shuffle_step.resources,
    params:
        command=shuffle_step.command,
    shell:
        "{params.command} {threads} >{log:q}"
