"""`dimred export`: take maps, groups and per-point scores into a copy of an `.h5ad` file, or one table."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from dimred.advice.inspection import Inspector
from dimred.advice.record import GROUP_COLUMNS, load_advice, load_groups
from dimred.cli.find_run import choose_run
from dimred.common.errors import UserError, suggest
from dimred.common.files import write_columns
from dimred.common.text import count, free_name, listing, slug
from dimred.io.raw import as_words, distinct, text
from dimred.io.readers.extras import needs_extra
from dimred.io.readers.hdf5 import data_frame
from dimred.io.source import local
from dimred.metrics.catalogue import POINT_SCORES
from dimred.numerics.arrays import Array, Indices, Matrix
from dimred.numerics.parallel import threads
from dimred.preprocessing.dataset import Prepared
from dimred.store.outputs import sample_table
from dimred.store.results import Results, load, varying
from dimred.store.runs import Run

_ENDINGS = (".h5ad", ".parquet", ".csv")


@dataclass(frozen=True)
class _Map:
    name: str
    run: Run
    embedding: Matrix
    columns: dict[str, Array]
    """Per sample: whole numbers for groups, and fractions for scores."""


def export(
    choices: list[str], folder: Path, dataset: str | None, output: Path | None, into: Path | None
) -> None:
    """Without `choices`, the recommended maps. `into` is the `.h5ad` file, if not the data set's own."""
    results = load(folder)
    runs = _chosen_runs(results, choices, dataset)
    data = results.data(runs[0])
    if any(not np.array_equal(results.data(run).ids, data.ids) for run in runs[1:]):
        raise UserError("the chosen runs have different samples. Export them one data set at a time.")
    source = results.settings(runs[0].dataset).get("path")
    if into is None and isinstance(source, str) and source.lower().endswith(".h5ad"):
        into = local(source)
    output = output or Path(f"{into.stem}_dimred.h5ad" if into else f"{slug(runs[0].dataset)}_dimred.csv")
    ending = _checked_ending(output, into)

    with threads():
        maps = _maps(results, runs)
    with TemporaryDirectory(prefix=".dimred-", dir=output.parent) as scratch:  # so that it appears whole
        draft = Path(scratch, output.name)
        written = (
            _write_h5ad(draft, into, data, maps)
            if into and ending == ".h5ad"
            else _write_table(draft, data, maps)
        )
        draft.rename(output)
    print(f"Wrote {output}, with {count(len(data.ids), 'sample')} in each map:")
    print(*(f"  {where}: {each.run.path}" for where, each in zip(written, maps, strict=True)), sep="\n")


def _chosen_runs(results: Results, choices: list[str], dataset: str | None) -> list[Run]:
    if dataset is not None and dataset not in results.datasets:
        raise UserError(f"there is no data set {dataset!r}. {suggest(dataset, results.datasets)}")
    if choices:
        within = f"dataset={dataset}," if dataset else ""
        paths = [
            choose_run(within * ("=" in each and "/" not in each) + each, results.root).path
            for each in choices
        ]
    else:
        advised = [
            each for each in load_advice(results.root).recommendations if dataset in (None, each.dataset)
        ]
        if len(names := dict.fromkeys(each.dataset for each in advised)) > 1:
            raise UserError(f"choose a data set with --dataset: {listing(names, 20)}.")
        if not advised:
            raise UserError("no map is recommended. Choose runs, as in: dimred export method=pca,k=2")
        paths = [each.best.path for each in advised]
    current = {run.path: run for run in results.runs}
    if old := [path for path in paths if path not in current]:
        raise UserError(f"{old[0]} is not among the runs in {results.root / 'metrics.csv'}.")
    return [current[path] for path in dict.fromkeys(paths)]


def _checked_ending(output: Path, into: Path | None) -> str:
    ending = output.suffix.lower()
    if ending not in _ENDINGS:
        raise UserError(f"{output}: the name must end in one of {listing(_ENDINGS)}.")
    if output.exists() or output.is_symlink():
        raise UserError(f"{output} exists and is left as it is. Choose another name with --output.")
    if not output.parent.is_dir():
        raise UserError(f"{output}: there is no folder {output.parent}.")
    if ending == ".h5ad" and not (into and into.is_file()):
        problem = f"{into} does not exist" if into else "the data did not come from an .h5ad file"
        raise UserError(
            f"{problem}. Name the .h5ad file to copy with --into, or write a .csv or .parquet file."
        )
    return ending


def _maps(results: Results, runs: list[Run]) -> list[_Map]:
    """Each is named by its method, and by what tells it from the other chosen runs of that method."""
    grouped = {each.best.path: each for each in load_advice(results.root).recommendations if each.grouping}

    def name(run: Run) -> str:
        differing = varying([other for other in runs if other.method == run.method])
        parts = (f"{key}{run.row[key]}" for key in differing if run.row.get(key) is not None)
        return slug("_".join([run.name or run.method.rpartition(".")[2], *parts])).replace(".", "_")

    def groups_of(run: Run) -> tuple[Indices, Indices]:
        if run.path in grouped:
            return load_groups(results.root, grouped[run.path])
        return Inspector(results, run).groups(run)

    maps = []
    for unique, run in zip(distinct(map(name, runs)), runs, strict=True):
        scores = {key: values for key, values in run.score_arrays().items() if key in POINT_SCORES}
        maps.append(
            _Map(unique, run, run.embedding(), dict(zip(GROUP_COLUMNS, groups_of(run), strict=True)) | scores)
        )
    return maps


def _write_table(path: Path, data: Prepared, maps: list[_Map]) -> list[str]:
    ours: dict[str, Array] = {}
    for each in maps:
        ours |= {f"{each.name}_dim{axis}": values for axis, values in enumerate(each.embedding.T, start=1)}
        ours |= {f"{each.name}_{key}": values for key, values in each.columns.items()}
    columns = sample_table(data, ours)
    if path.suffix.lower() == ".csv":
        write_columns(path, columns)
    else:
        import pyarrow
        from pyarrow import parquet

        parquet.write_table(pyarrow.table(columns), path)
    return [f"columns {each.name}_*" for each in maps]


def _write_h5ad(path: Path, source: Path, data: Prepared, maps: list[_Map]) -> list[str]:
    """The file is copied byte for byte and added to, so nothing in it is loaded, changed or replaced."""
    with needs_extra("h5ad"):
        import h5py
        from anndata.io import write_elem
    from pandas import Categorical

    shutil.copyfile(source, path)
    with h5py.File(path, "r+") as file:
        obs = file.get("obs")
        if obs is None or obs.attrs.get("encoding-version") != "0.2.0":
            raise UserError(f"{source} was not written by anndata 0.8 or later. Open it and save it again.")
        cells, rows = _rows_of_samples(obs, data, source)
        for group in {"obsm", "uns"}.difference(file):
            write_elem(file, group, {})

        def spread(values: Array, filler: float) -> Array:
            """Cells that were filtered out or not drawn get the filler."""
            full = np.full((cells, *values.shape[1:]), filler, values.dtype)
            full[rows] = values
            return full

        written, order = [], list(obs.attrs["column-order"])
        for each in maps:
            key = free_name(f"X_dimred_{each.name}", file["obsm"])
            prefix = key.removeprefix("X_")
            write_elem(file["obsm"], key, spread(each.embedding, np.nan))
            write_elem(file["uns"], free_name(prefix, file["uns"]), _provenance(each.run, data))
            for column, values in each.columns.items():
                if column in GROUP_COLUMNS:
                    stored = Categorical.from_codes(
                        spread(values, -1), list(map(str, range(values.max() + 1)))
                    )
                else:
                    stored = spread(values, np.nan)
                write_elem(obs, name := free_name(f"{prefix}_{column}", obs), stored)
                order.append(name)
            written.append(f"obsm[{key!r}] and obs[{prefix + '_*'!r}]")
        obs.attrs["column-order"] = order
    return written


def _provenance(run: Run, data: Prepared) -> dict[str, Any]:
    """The run's settings and scores, and how the data was prepared. HDF5 reads a slash as a subgroup."""
    row = {key.replace("/", "_"): value for key, value in run.row.items() if value is not None}
    return row | {"preparation": text(data.steps)}


def _rows_of_samples(obs: Any, data: Prepared, source: Path) -> tuple[int, Indices]:
    """The number of cells in the file, and the row of each of our samples."""
    _, index, columns = data_frame(obs, only=data.id_name)
    names, ids = as_words(columns.get(data.id_name, index)).tolist(), data.ids.tolist()
    if names == ids:
        return len(names), np.arange(len(ids))
    row_of, times = {name: row for row, name in enumerate(names)}, Counter(names)
    if absent := [name for name in ids if name not in row_of]:
        raise UserError(f"{source} lacks {count(len(absent), 'sample')} of the run: {listing(absent)}.")
    if repeated := [name for name in dict.fromkeys(ids) if times[name] > 1]:
        raise UserError(
            f"{source}: cells cannot be matched, because their names repeat ({listing(repeated)}). "
            "Call obs_names_make_unique() and run again, or write a .csv or .parquet file."
        )
    return len(names), np.array([row_of[name] for name in ids])
