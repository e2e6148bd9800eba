"""Take the digests of the user's files."""

from pathlib import Path

from dimred.common.files import write_json
from dimred.common.hashing import file_digest
from dimred.steps.job import Job


def run(job: Job[list[str]]) -> None:
    write_json(job.out / "digests.json", {file: file_digest(Path(file)) for file in job.spec})
