"""Write the report."""

from dimred.report.page import build_report
from dimred.steps.job import Job
from dimred.store.results import Results


def run(job: Job) -> None:
    page = build_report(Results(job.root, job.spec["index"]), job.spec["folders"])
    (job.out / "report.html").write_bytes(page.encode())
