"""Take the digests of the user's files."""

from collections.abc import Iterable
from pathlib import Path

from dimred.common.files import write_json
from dimred.common.hashing import file_digest
from dimred.steps.job import Job


def run(job: Job[list[str]]) -> None:
    write_json(job.out / "digests.json", digests(job.spec))


def digests(names: Iterable[str]) -> dict[str, str | None]:
    """A folder has none of its own. Planning takes those of the files in it."""
    return {name: file_digest(Path(name)) if Path(name).is_file() else None for name in names}
