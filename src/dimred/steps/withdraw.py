"""Remove the tables and figures of an earlier request, so that a failed run leaves none looking current."""

from dataclasses import replace

from dimred.common.records import save_json
from dimred.steps.digest import digests
from dimred.steps.job import Job
from dimred.steps.specs import Request
from dimred.store.manifest import REQUEST_FORMAT, checksum, read_manifest, uninstall


def run(job: Job[Request]) -> None:
    # A rule of the user's may have made a file since the request was written.
    request = replace(job.spec, inputs=digests(job.spec.inputs))
    save_json(job.out / "request.json", request, REQUEST_FORMAT)
    earlier = read_manifest(job.root, "withdraw", request.name)
    if not earlier or checksum(job.out / "request.json") not in earlier.checksums.values():
        for step in request.steps:
            uninstall(job.root, step, step)
