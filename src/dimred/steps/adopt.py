"""Take an embedding that was made elsewhere as a run."""

from collections import Counter
from pathlib import Path

import numpy as np

from dimred.arrays import Matrix, dense
from dimred.data.prepared import Prepared
from dimred.data.raw import count, listing
from dimred.data.reading import read_dataset
from dimred.data.spec import DatasetSpec
from dimred.errors import UserError
from dimred.methods.base import Fit
from dimred.steps.job import Job
from dimred.steps.run_folder import record_run


def run(job: Job) -> None:
    record_run(job, lambda prepared: Fit(_read(Path(job.spec["parameters"]["file"]), prepared), None))


def _read(file: Path, prepared: Prepared) -> Matrix:
    """Rows are matched by id where the file has ids. Columns that repeat the metadata are no coordinates."""
    raw = read_dataset(DatasetSpec(path=str(file)))
    names, Y = list(raw.names), dense(raw.X)
    ids = raw.metadata.get(prepared.id_name, raw.ids)
    if prepared.id_name in names:
        ids = np.array([f"{value:.15g}" for value in Y[:, names.index(prepared.id_name)].tolist()])
    other = {prepared.id_name, "local_trustworthiness", *prepared.metadata}
    Y = Y[:, [name not in other for name in names]].astype(float)
    wanted = prepared.ids.tolist()
    if ids is None or _only_counts(ids.tolist(), wanted):
        if len(Y) != len(wanted):
            raise UserError(
                f"{file} has {count(len(Y), 'row')}, but the prepared data has {len(wanted):,}. "
                "Give it a row per sample, or an id column; name its data set under `datasets`."
            )
    elif ids.tolist() != wanted:
        row_of = {name: row for row, name in enumerate(ids.tolist())}
        if absent := [name for name in wanted if name not in row_of]:
            raise UserError(f"{file} has no row for {count(len(absent), 'sample')}: {listing(absent)}.")
        if repeated := [
            name for each in (ids.tolist(), wanted) for name, n in Counter(each).items() if n > 1
        ]:
            raise UserError(f"{file}: rows cannot be matched, since ids repeat: {listing(repeated)}.")
        Y = Y[[row_of[name] for name in wanted]]
    if not Y.size or not np.isfinite(Y).all():
        raise UserError(f"{file}: every sample needs coordinates, and some are missing or infinite.")
    return Y


def _only_counts(ids: list[str], wanted: list[str]) -> bool:
    """Whether the ids are just the row numbers that pandas or R add, and not the data's own."""
    counts = (list(map(str, range(start, start + len(ids)))) for start in (0, 1))
    return ids in counts and not set(wanted) <= set(ids)
