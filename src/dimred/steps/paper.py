"""Draw the figures that explain the methods, and write the table that compares them."""

from dimred.figures.paper import FIGURES
from dimred.figures.picture import save_pictures
from dimred.figures.table import as_latex, as_markdown, method_table
from dimred.steps.job import Job


def run(job: Job) -> None:
    results, folder = job.results, job.out / "paper"
    folder.mkdir()
    save_pictures(folder, (figure(results) for figure in FIGURES))
    rows, caption = method_table(results)
    (folder / "6_methods.md").write_text(as_markdown(rows, caption), encoding="utf-8")
    (folder / "6_methods.tex").write_text(as_latex(rows, caption), encoding="utf-8")
