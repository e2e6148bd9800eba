draw_step = pipeline.step("draw")
figures_step = pipeline.step("figures")
report_step = pipeline.step("report")
paper_step = pipeline.step("paper")


rule draw:
    """Draw the standard figures of one data set."""
    input:
        draw_step.inputs,
    output:
        folder=directory(draw_step.folder),
    log:
        draw_step.log,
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
        figures_step.inputs,
    output:
        folder=report(
            directory(pipeline.path("figures")),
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
        report_step.inputs,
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
        paper_step.inputs,
    output:
        folder=report(
            directory(pipeline.path("paper")),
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
