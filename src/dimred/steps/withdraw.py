"""Remove the tables and figures of an earlier request, so that a failed run leaves none looking current."""

from dataclasses import replace
from pathlib import Path

from dimred.common.hashing import file_digest
from dimred.common.records import save_json
from dimred.steps.job import Job
from dimred.steps.specs import Request
from dimred.store.manifest import REQUEST_FORMAT, checksum, read_manifest, uninstall


def run(job: Job[Request]) -> None:
    # A rule of the user's may have made a file since the request was written.
    request = replace(job.spec, inputs={file: file_digest(Path(file)) for file in job.spec.inputs})
    save_json(job.out / "request.json", request, REQUEST_FORMAT)
    earlier = read_manifest(job.root, "withdraw", request.study)
    if not earlier or checksum(job.out / "request.json") not in earlier.checksums.values():
        for step in request.steps:
            uninstall(job.root, step, step)
