"""Read a data set from wherever its entry in the config says."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count, listing
from dimred.io.columns import check_names, join_sheet, set_aside, with_label
from dimred.io.formats import Format, format_of, members, tenx_files
from dimred.io.generators import generate
from dimred.io.raw import Raw, distinct, text
from dimred.io.readers import audio, matrices, singlecell, tabular
from dimred.io.scratch import unpacked
from dimred.io.source import Source, local
from dimred.io.tables.roles import Request
from dimred.numerics.arrays import dense, is_sparse

_READERS: dict[Format, Callable[[Path, Request], Raw]] = {
    "text": tabular.read_text,
    "excel": tabular.read_excel,
    "parquet": tabular.read_parquet,
    "npy": matrices.read_npy,
    "npz": matrices.read_npz,
    "mtx": matrices.read_mtx,
    "idx": matrices.read_idx,
    "10x": singlecell.read_10x,
    "h5ad": singlecell.read_h5ad,
    "wav": audio.read_wav,
}
_BUILTIN_LABELS = {"iris": "species", "wine": "cultivar", "breast_cancer": "diagnosis", "digits": "digit"}
_TABLES = ("text", "excel", "parquet")


def title(spec: Source) -> str:
    """What messages call the data set."""
    return (
        spec.builtin or spec.generator or spec.url or listing(spec.paths) or f"OpenML data set {spec.openml}"
    )


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Say where a fault lies."""
    try:
        yield
    except UserError as error:
        error.args = (f"{subject}: {error}",)
        raise


def read_dataset(
    spec: Source,
    downloaded: Path | None = None,
    features: Collection[str] | None = None,
    strict: bool = True,
) -> Raw:
    """The samples with their ids, metadata and true sources.

    `features` names those known beforehand. Unless `strict`, a column that `spec` names may be absent.
    """
    with about(title(spec)):
        raw = set_aside(_read_source(Request(spec, features), downloaded), spec)
        if not raw.X.shape[0]:
            raise UserError("there are no samples.")
        if not raw.X.shape[1]:
            others = f" (only {listing(raw.metadata)})" if raw.metadata else ""
            raise UserError(f"there is no column of numbers to use as a feature{others}.")
    if spec.sources:
        with about(spec.sources):
            raw = _with_sources(raw, _read_beside(spec.sources, spec))
    if spec.metadata:
        with about(spec.metadata):
            raw = join_sheet(raw, _read_beside(spec.metadata, spec, features=()), spec)
    if not strict:
        return raw
    with about(title(spec)):
        check_names(raw, spec)
    return with_label(raw, spec)


def _read_source(request: Request, downloaded: Path | None) -> Raw:
    spec = request.spec
    if spec.builtin:
        return _builtin(spec.builtin)
    if spec.generator:
        return generate(spec)
    paths = [downloaded / spec.download["file"]] if downloaded and spec.download else spec.paths
    kind = spec.file_format
    assert paths and kind, "a download must be fetched first"
    if kind == "mtx" and not (spec.format or spec.transpose) and _is_in_10x_folder(paths[0]):
        raise UserError(
            "this matrix is part of a 10x folder, and has genes in rows. Give the folder as path."
        )
    raw = _read_files(paths, kind, request)
    return _transposed(raw) if spec.transpose and kind not in _TABLES else raw


def _builtin(name: str) -> Raw:
    from sklearn import datasets

    bunch, label = getattr(datasets, f"load_{name}")(), _BUILTIN_LABELS[name]
    labels = text(map(str, bunch.target_names))[bunch.target]
    return Raw(bunch.data, list(map(str, bunch.feature_names)), metadata={label: labels}, label=label)


def _read_beside(name: str, spec: Source, features: Collection[str] | None = None) -> Raw:
    """A second file of the data set, to which the keys about the first one's layout do not apply."""
    kind = format_of(local(name))
    shared: dict[str, Any] = {"encoding": spec.encoding, "decimal": spec.decimal} if kind == "text" else {}
    return _read_files([local(name)], kind, Request(Source(path=name, **shared), features))


def _read_files(paths: list[Path], kind: Format, request: Request) -> Raw:
    files = [file for path in paths for file in members(path)]
    for file in files:
        which = "the file" if len(files) == 1 else file.name
        if not file.is_file():
            raise UserError(f"{which} does not exist.")
        if not file.stat().st_size:
            raise UserError(f"{which} is empty.")
    if kind != "wav" or len(files) == 1:
        return _read_file(files[0] if kind == "wav" else paths[0], kind, request)
    recordings = {}
    for file in files:
        with about(file.name):
            recordings[file] = _read_file(file, kind, request)
    return audio.side_by_side(recordings)


def _read_file(path: Path, kind: Format, request: Request) -> Raw:
    try:
        with unpacked(path) as plain:
            return _READERS[kind](plain, request)
    except (UserError, MemoryError):
        raise
    except Exception as error:  # each library has exceptions of its own for a damaged file
        reason = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        raise UserError(f"cannot be read as {kind}: {reason}. Is it cut short, or another format?") from error


def _is_in_10x_folder(matrix: Path) -> bool:
    files = tenx_files(matrix.parent) if matrix.is_file() else []
    return matrix in files and all(file.is_file() for file in files)


def _transposed(raw: Raw) -> Raw:
    return Raw(
        raw.X.T.tocsr() if is_sparse(raw.X) else raw.X.T,
        columns=None if raw.ids is None else distinct(raw.ids),
        ids=None if raw.columns is None else text(raw.columns),
    )


def _with_sources(raw: Raw, truth: Raw) -> Raw:
    sources = np.array(dense(truth.X), np.float64, order="C")
    if len(sources) != raw.X.shape[0] or not sources.size:
        raise UserError(
            f"{count(len(sources), 'row')} of {count(sources.shape[1], 'source')} for "
            f"{count(raw.X.shape[0], 'sample')}. Give a row per sample and a column per source."
        )
    if not np.isfinite(sources).all():
        raise UserError(f"a value is missing at {truth.locate(*np.argwhere(~np.isfinite(sources))[0])}.")
    return replace(raw, sources=sources)
