"""Build the space in which a data set's samples are compared."""

from dimred.common.errors import Impossible
from dimred.common.files import write_json
from dimred.common.records import save_record
from dimred.preprocessing.space import space_of
from dimred.steps.job import Job
from dimred.steps.specs import SpaceSpec


def run(job: Job[SpaceSpec]) -> None:
    spec, reason = job.spec, None
    try:
        like = spec.like.load_space(job.root) if spec.like else None
        space = space_of(spec.view.load_data(job.root), spec.settings, like)
        save_record(job.out / "space.npz", space)
        print(*space.summary, sep="\n")
    except Impossible as impossible:
        if spec.required:
            raise
        print(reason := str(impossible))  # each of its runs is skipped with this reason
    write_json(job.out / "space.json", {"impossible": reason})
