"""Read a data set from wherever its entry says."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from dimred.data import examples
from dimred.data.raw import Raw, text
from dimred.data.spec import DatasetSpec
from dimred.errors import UserError


def title(spec: DatasetSpec) -> str:
    return str(spec.builtin or spec.generator or spec.url or spec.path)


@contextmanager
def about(subject: object) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{subject}: {error}") from None


def read_dataset(spec: DatasetSpec, downloaded: Path | None = None) -> Raw:
    if spec.builtin:
        return examples.builtin(spec.builtin)
    if spec.generator:
        make = examples.GENERATORS[spec.generator]
        return make(
            np.random.default_rng(spec.seed), replace(spec, subsample=None).size_hint()[0], spec.noise
        )
    path = downloaded / spec.download["file"] if downloaded and spec.download else spec.paths[0]
    if spec.file_format == "npy":
        return Raw(np.load(path, mmap_mode="r"), sources=np.load(spec.sources) if spec.sources else None)
    import pandas

    table = pandas.read_csv(path)
    names = [c for c in table.select_dtypes("number") if c not in (spec.label, *spec.exclude)]
    metadata = {c: text(table[c].fillna("").astype(str)) for c in table if c not in names}
    return Raw(table[names].to_numpy(float), names, metadata=metadata, label=spec.label)
