"""Compare the methods across the data sets, in tables and critical-difference diagrams."""

from dimred.advice.comparison.formats import save_table
from dimred.advice.comparison.tables import compare
from dimred.advice.record import save
from dimred.steps.job import Job
from dimred.steps.specs import ShowSpec


def run(job: Job[ShowSpec]) -> None:
    comparison, folder = compare(job.results), job.out / "comparison"
    folder.mkdir()
    save(folder / "comparison.json", comparison)
    for table in comparison.tables:
        save_table(table, folder)
        if table.test:
            from dimred.figures.comparison import save_diagram  # it loads matplotlib

            save_diagram(table, folder)
