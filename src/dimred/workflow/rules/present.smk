draw_step = pipeline.step("draw")
figures_step = pipeline.step("figures")
report_step = pipeline.step("report")
paper_step = pipeline.step("paper")


rule draw:
    """Draw the standard figures of one data set."""
    input:
        runs=draw_step.needs("runs"),
        scores=draw_step.needs("scores"),
        components=draw_step.needs("components"),
        groups=draw_step.needs("groups"),
    output:
        captions=pipeline.path("cache/figures/{name}/captions.json"),
    log:
        draw_step.log,
    wildcard_constraints:
        name=pipeline.KEYED,
    group:
        draw_step.group
    threads: draw_step.threads
    resources:
        **draw_step.resources,
    params:
        command=draw_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule figures:
    """Gather the standard figures, and draw those that the config declares."""
    input:
        advice=pipeline.path("advice.json"),
        drawn=figures_step.needs("drawn"),
        comparison=figures_step.needs("comparison"),
    output:
        captions=pipeline.path("figures/captions.json"),
        pictures=report(
            directory(pipeline.path("cache/pictures/figures")),
            caption="../captions/figure.rst",
            category="Figures",
            patterns=["{figure}.png"],
            labels={"figure": "{figure}"},
        ),
    log:
        figures_step.log,
    threads: figures_step.threads
    resources:
        **figures_step.resources,
    params:
        command=figures_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule report:
    """Write the report: one file that works offline."""
    input:
        advice=pipeline.path("advice.json"),
        figures=pipeline.path("figures/captions.json"),
        comparison=report_step.needs("comparison"),
    output:
        html=report(pipeline.path("report.html"), caption="../captions/report.rst", category="Report"),
    log:
        report_step.log,
    threads: report_step.threads
    resources:
        **report_step.resources,
    params:
        command=report_step.command,
    shell:
        "{params.command} {threads} >{log:q}"


rule paper:
    """Draw the figures that explain the methods."""
    input:
        request=paper_step.withdrawn,
        prepared=paper_step.prepared,
        runs=paper_step.needs("runs"),
        scores=paper_step.needs("scores"),
        components=paper_step.needs("components"),
    output:
        captions=pipeline.path("paper/captions.json"),
        pictures=report(
            directory(pipeline.path("cache/pictures/paper")),
            caption="../captions/paper.rst",
            category="Paper",
            patterns=["{figure}.png"],
            labels={"figure": "{figure}"},
        ),
    log:
        paper_step.log,
    threads: paper_step.threads
    resources:
        **paper_step.resources,
    params:
        command=paper_step.command,
    shell:
        "{params.command} {threads} >{log:q}"
