"""Write the report."""

from dimred.report.page import build_report
from dimred.steps.job import Job
from dimred.steps.specs import ShowSpec


def run(job: Job[ShowSpec]) -> None:
    page = build_report(job.results, job.spec.folders)
    (job.out / "report.html").write_bytes(page.encode())
