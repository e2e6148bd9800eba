"""Read a data set from wherever its entry in the config says.

Files are parsed first (`parse`), and the keys that give roles to columns and samples are applied after
(`arrange`). So `dimred init` can try keys without reading a file again.
"""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.errors import UserError
from dimred.common.files import read_json
from dimred.common.hashing import remembered, versions
from dimred.common.text import count, listing
from dimred.io import columns
from dimred.io.doubts import refuse_doubts
from dimred.io.errors import NeedsKey
from dimred.io.formats import Format, format_of, members
from dimred.io.generators import generate
from dimred.io.magic import identify
from dimred.io.raw import Raw, concatenated, text
from dimred.io.readers import arff, arrow, audio, cytometry, hdf5, images, matrices, rdata, tabular, tenx
from dimred.io.scratch import unpacked
from dimred.io.sheets import join_sheet
from dimred.io.source import Source, local
from dimred.io.tables.roles import to_raw
from dimred.io.tables.table import Request, Table
from dimred.numerics.arrays import dense

_READERS: dict[Format, Callable[[Path, Request], Table | Raw]] = {
    "text": tabular.read_text,
    "excel": tabular.read_excel,
    "arff": arff.read_arff,
    "parquet": arrow.read_parquet,
    "feather": arrow.read_feather,
    "jsonl": arrow.read_jsonl,
    "r": rdata.read_r,
    "spss": arrow.read_labelled,
    "stata": arrow.read_labelled,
    "npy": matrices.read_npy,
    "npz": matrices.read_npz,
    "mat": matrices.read_mat,
    "mtx": matrices.read_mtx,
    "idx": matrices.read_idx,
    "10x": tenx.read_10x,
    "h5": hdf5.read_hdf5,
    "h5ad": hdf5.read_hdf5,
    "fcs": cytometry.read_fcs,
    "images": images.read_images,
    "wav": audio.read_wav,
}
_BUILTIN_LABELS = {"iris": "species", "wine": "cultivar", "breast_cancer": "diagnosis", "digits": "digit"}


@dataclass(frozen=True)
class Parsed:
    """What a data set's files hold."""

    content: Table | Raw
    sheet: Raw | None = None
    sources: Raw | None = None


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

    `features` names those known beforehand. Unless `strict`, a column that `spec` names may be absent, and
    no doubt about the columns' roles is raised.
    """
    raw = arrange(parse(spec, downloaded, features), spec, features)
    with about(title(spec)):
        if strict:
            columns.check_names(raw, spec)
        if not raw.X.shape[1] and not spec.encoded:
            others = f" (only {listing(raw.metadata)}). To use text, set ordered or categorical" * bool(
                raw.metadata
            )
            raise UserError(f"there is no column of numbers to use as a feature{others}.")
        if not strict:
            return raw
        refuse_doubts(raw, spec)
    return columns.with_label(raw, spec)


def parse(spec: Source, downloaded: Path | None = None, features: Collection[str] | None = None) -> Parsed:
    with about(title(spec)):
        content = _read_source(Request(spec, features), downloaded)
    sheet = _read_beside(spec.metadata, spec, features=()) if spec.metadata else None
    return Parsed(content, sheet, _read_beside(spec.sources, spec) if spec.sources else None)


def arrange(parsed: Parsed, spec: Source, features: Collection[str] | None = None) -> Raw:
    """Samples in rows, with each column in its role. `parsed` is not changed, but may share its values."""
    with about(title(spec)):
        raw = _as_raw(parsed.content, Request(spec, features))
        if not raw.X.shape[0]:
            raise UserError("there are no samples.")
        raw = columns.with_roles(raw, spec)
        if raw.is_transposed or isinstance(parsed.content, Raw):
            raw = columns.with_chosen_features(raw, spec)
    if spec.is_distance_matrix and raw.ids is None and raw.named and raw.X.shape[0] == raw.X.shape[1]:
        raw = replace(raw, ids=text(raw.names))
    if parsed.sources:
        with about(spec.sources):
            raw = _with_sources(raw, parsed.sources)
    is_square, samples = raw.X.shape[0] == raw.X.shape[1], raw.ids
    if parsed.sheet:
        with about(spec.metadata):
            raw = join_sheet(raw, parsed.sheet, spec)
    samples = raw.sample_names if is_square and samples is None else samples
    with about(title(spec)):
        raw = columns.without_excluded_samples(columns.with_missing_codes(raw, spec), spec)
        if spec.is_distance_matrix and is_square and samples is not None and raw.dropped:
            raw = raw.take_columns([j for j, name in enumerate(samples) if name not in raw.dropped])
        return columns.without_mostly_missing(raw, spec.max_missing)


def _as_raw(content: Table | Raw, request: Request) -> Raw:
    if isinstance(content, Table):
        return to_raw(content, request)
    return content.transposed() if request.spec.transpose and not content.is_transposed else content


def _read_source(request: Request, downloaded: Path | None) -> Table | Raw:
    spec = request.spec
    if spec.builtin:
        return _builtin(spec.builtin)
    if spec.generator:
        return generate(spec)
    paths = [downloaded / spec.download["file"]] if downloaded and spec.download else spec.paths
    kind = spec.file_format
    assert paths and kind, "a download must be fetched first"
    content = _read_files(paths, kind, request)
    if spec.openml and isinstance(content, Table):
        return _with_openml_roles(content, read_json(paths[0].with_suffix(".json")))
    return content


def _with_openml_roles(table: Table, roles: dict[str, list[str]]) -> Table:
    annotations = {*table.declared.annotations, *roles["targets"], *roles["ids"], *roles["ignored"]}
    first = {role: next(iter(names), None) for role, names in roles.items()}
    declared = replace(table.declared, id=first["ids"], label=first["targets"], annotations=annotations)
    return replace(table, declared=declared)


def _builtin(name: str) -> Raw:
    def load() -> list[Any]:
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{name}")()
        classes = [str(bunch.target_names[code]) for code in bunch.target]
        return [bunch.data.tolist(), list(map(str, bunch.feature_names)), classes]

    # Importing scikit-learn takes longer than all the fits on such data.
    rows, features, classes = remembered(["builtin", name, versions(["scikit-learn"])], load)
    label = _BUILTIN_LABELS[name]
    return Raw(np.array(rows), features, metadata={label: text(classes)}, label=label)


def _read_beside(name: str, spec: Source, features: Collection[str] | None = None) -> Raw:
    """A second file of the data set, to which the keys about the first one's layout do not apply."""
    kind = format_of(local(name))
    shared: dict[str, Any] = {"encoding": spec.encoding, "decimal": spec.decimal} if kind == "text" else {}
    request = Request(Source(path=name, **shared), features)
    with about(name):
        return _as_raw(_read_files([local(name)], kind, request), request)


def _read_files(paths: list[Path], kind: Format, request: Request) -> Table | Raw:
    files = [file for path in paths for file in members(path, kind)]
    if not files:
        raise UserError("this folder holds no 10x, Parquet, FCS, image or WAV files. Name a file in it.")
    for file in files:
        which = "the file" if files == paths[:1] else file.name
        if not file.is_file():
            raise UserError(f"{which} does not exist.")
        if not file.stat().st_size:
            raise UserError(f"{which} is empty.")
    if kind not in ("wav", "fcs") or len(files) == 1:
        return _read_file(files[0] if kind in ("wav", "fcs") else paths[0], kind, request)
    parts = {}
    for file in files:
        with about(file.name):
            parts[file] = _as_raw(_read_file(file, kind, request), Request(Source(path=str(file))))
    if kind == "wav":
        return audio.side_by_side(parts)
    return concatenated([file.stem for file in files], list(parts.values()), "file")


def _read_file(path: Path, kind: Format, request: Request) -> Table | Raw:
    identity = None
    try:
        with nullcontext(path) if path.is_dir() or kind == "10x" else unpacked(path) as plain:
            identity = None if plain.is_dir() else identify(plain, path)
            if kind == "excel" and ".xls" in path.suffixes and not (identity or request.spec.sheet):
                kind = "text"  # sequencing firms give their tables this ending
            if kind == "text" and identity:
                known = re.fullmatch(r"(.*)\. Set format: (\w+)\.", identity)
                raise NeedsKey(identity, "format", known[2], known[1]) if known else UserError(identity)
            return _READERS[kind](plain, request)
    except (UserError, MemoryError):
        raise
    except Exception as error:  # each library has exceptions of its own for a damaged file
        reason = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        is_other = identity and f"format: {kind.removesuffix('ad')}." not in identity and kind != "10x"
        advice = f"It seems that {identity}" if is_other else "Is it cut short, or another format?"
        raise UserError(f"cannot be read as {kind}: {reason}. {advice}") from error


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
