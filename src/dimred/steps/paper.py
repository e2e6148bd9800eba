"""Draw the figures that explain the methods, and write the table that compares them."""

from dimred.figures.method_table import as_latex, as_markdown, method_table
from dimred.figures.paper import FIGURES
from dimred.figures.picture import save_pictures
from dimred.steps.job import Job
from dimred.steps.pictures import copy_pictures
from dimred.steps.specs import ShowSpec


def run(job: Job[ShowSpec]) -> None:
    results, folder = job.results, job.out / "paper"
    folder.mkdir()
    save_pictures(folder, (figure(results) for figure in FIGURES))
    copy_pictures(folder)
    rows, caption = method_table(results)
    (folder / "6_methods.md").write_text(as_markdown(rows, caption), encoding="utf-8")
    (folder / "6_methods.tex").write_text(as_latex(rows, caption), encoding="utf-8")
