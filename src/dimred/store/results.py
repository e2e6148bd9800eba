"""Read a results folder: for notebooks, and for the steps that compare, draw and report runs."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dimred.common.errors import UserError, check_format, suggest
from dimred.common.files import read_json
from dimred.common.records import RUN_FORMAT, load_record
from dimred.methods import MODULES, get_method
from dimred.numerics.arrays import Array, Data, Matrix
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.space import Space
from dimred.store.data import load_prepared
from dimred.store.manifest import read_manifest

if TYPE_CHECKING:
    import pandas

INDEX_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Run:
    """One method with one setting and one seed on one prepared data set."""

    root: Path = field(repr=False)
    dataset: str
    method: str
    parameters: dict[str, Any]
    """The parameters that apply, as asked for, defaults included."""
    seed: int | None
    control: str | None
    """`shuffled`, `random_projection`, or None for a real run."""
    path: str
    """The run's folder. Like the next two, it is relative to the results folder."""
    data_path: str = field(repr=False)
    scores_path: str | None = field(repr=False)
    """The scores' files, less the endings `.json` and `.npz`."""
    failure: str | None = field(default=None, repr=False)
    name: str | None = None
    """The experiment's display name, if the config gives one."""
    variant_of: str | None = field(default=None, repr=False)
    """The config's name for a data set with axes. `dataset` then has a suffix for every axis but `seed`."""
    variant: dict[str, Any] = field(default_factory=dict)
    """The values of the data set's axes. Runs that differ only in their `seed` here are replicates."""

    @property
    def data_columns(self) -> dict[str, Any]:
        """What names the run's data in a table."""
        axes = {f"data_{key}": show(value) for key, value in self.variant.items()}
        return {"dataset": self.variant_of or self.dataset} | axes

    @cached_property
    def usage(self) -> dict[str, float]:
        """`fit_seconds` and `fit_peak_mb`. Unlike everything else about a run, they differ between reruns."""
        usage = read_manifest(self.root, "reduce", self.path.partition("/")[2]).get("usage")
        return {"fit_seconds": usage["seconds"], "fit_peak_mb": usage["peak_mb"]} if usage else {}

    @cached_property
    def record(self) -> dict[str, Any]:
        """`run.json`: `status`, `reason`, the resulting `k`, and the method's `facts`."""
        if self.failure:
            return {"status": "failed", "reason": self.failure, "k": None, "facts": {}}
        record = read_json(self.root / self.path / "run.json")
        check_format(record["format"], RUN_FORMAT, self.root / self.path)
        return record

    @property
    def spec(self) -> dict[str, Any]:
        """What the run is, apart from the code and libraries that its path also depends on."""
        return {name: getattr(self, name) for name in ("dataset", "method", "parameters", "seed", "control")}

    @property
    def status(self) -> str:
        return self.record["status"]

    @property
    def k(self) -> Any:
        """The embedding's dimension; for a run that did not happen, what was asked for."""
        return self.record["k"] or self.parameters.get("k")

    @cached_property
    def scores(self) -> dict[str, Any]:
        """The method's facts and the scores, by their column in `metrics.csv`."""
        if self.status != "ok":
            return {}
        measured = read_json(self.root / f"{self.scores_path}.json") if self.scores_path else {}
        return self.record["facts"] | measured

    @property
    def row(self) -> dict[str, Any]:
        """The run's row of `metrics.csv`."""
        head = self.data_columns | {"method": self.method, "k": self.k, "seed": self.seed}
        rest = {name: show(value) for name, value in self.parameters.items() if name != "k"}
        state = {"control": self.control, "status": self.status, "reason": self.record["reason"]}
        return self.scores | rest | head | state | {"path": None if self.failure else self.path}

    def embedding(self) -> Matrix:
        return np.load(self._file("embedding.npy"))

    def model(self) -> Any:
        """The fitted model. Its `transform` takes prepared rows."""
        if self.method not in MODULES:
            raise UserError(f"{self.path}: only dimred's own methods store a model, not {self.method}.")
        return load_record(self._file("model.npz"), get_method(self.method).model)

    def traces(self) -> dict[str, Array]:
        """What the method recorded while fitting, such as t-SNE's frames."""
        return _arrays(self._file("traces.npz"))

    def score_arrays(self) -> dict[str, Array]:
        """Per-point scores and curves."""
        return _arrays(self.root / f"{self.scores_path}.npz")

    def _file(self, name: str) -> Path:
        if self.status != "ok":
            raise UserError(f"{self.path}: this run is {self.status}: {self.record['reason']}")
        return self.root / self.path / name


class Results:
    """The data sets and runs of one config."""

    def __init__(self, root: Path, index: dict[str, Any]) -> None:
        self.root = root
        self.config: dict[str, Any] = index["config"]
        """The config with its defaults filled in."""
        self.datasets: dict[str, dict[str, str]] = index["datasets"]
        """Per data set, the folders of its prepared `data` and of its `components` analysis."""
        self.runs = [Run(root, **entry) for entry in index["runs"]]
        """In the order of `metrics.csv`."""
        self._prepared: dict[str, Prepared] = {}

    def data(self, of: str | Run) -> Prepared:
        """The prepared data of a data set, or those that a run saw (shuffled, for that control)."""
        if isinstance(of, str) and of not in self.datasets:
            raise UserError(f"There is no data set {of!r}. {suggest(of, self.datasets)}")
        path = self.datasets[of]["data"] if isinstance(of, str) else of.data_path
        if path not in self._prepared:
            self._prepared[path] = load_prepared(self.root / path)
        return self._prepared[path]

    def space(self, of: str | Run) -> Space:
        """The space of a data set, or the one in which a run was scored."""
        distance = "euclidean" if isinstance(of, str) else of.scores.get("score_distance", "euclidean")
        return Space(distance, distance)

    def coordinates(self, of: str | Run) -> Data:
        """The samples in that space, to be compared by its `metric`."""
        return self.space(of).coordinates(self.data(of).X)

    def select(self, **wanted: Any) -> list[Run]:
        """The finished runs whose rows have these values. Controls are left out unless asked for."""
        wanted = {"control": None, "status": "ok"} | wanted
        rows = ((run, run.row) for run in self.runs)
        return [run for run, row in rows if all(row.get(key) == show(wanted[key]) for key in wanted)]

    def run(self, **wanted: Any) -> Run:
        """The one run that `select` finds."""
        found = self.select(**wanted)
        if len(found) == 1:
            return found[0]
        asked = ", ".join(f"{name}={value}" for name, value in wanted.items())
        if not found:
            raise UserError(f"No finished run has {asked}. {self.root / 'metrics.csv'} lists the runs.")
        choices = "; ".join(f"{name}: {', '.join(values)}" for name, values in varying(found).items())
        raise UserError(f"{len(found)} runs have {asked}. Choose further by {choices}.")

    def table(self) -> "pandas.DataFrame":
        """`metrics.csv` as a data frame."""
        import pandas

        path = self.root / "metrics.csv"
        return pandas.read_csv(path, dtype={"dataset": str}, keep_default_na=False, na_values=[""])


def load(folder: str | Path = "results") -> Results:
    """Open a results folder."""
    path = Path(folder) / "index.json"
    if not path.is_file():
        raise UserError(f"{folder}: no finished results here (index.json is missing). Run `dimred run`.")
    index = read_json(path)
    check_format(index["format"], INDEX_FORMAT, folder)
    return Results(Path(folder), index)


def open_run(folder: Path) -> Run:
    """A run by its folder, whether or not the current config uses it."""
    record = read_json(folder / "run.json")
    folder = folder.resolve()
    root = folder.parents[2]
    keys = ("dataset", "method", "parameters", "seed", "control", "data_path")
    path = folder.relative_to(root).as_posix()
    return Run(root, path=path, scores_path=None, **{key: record[key] for key in keys})


def show(value: Any) -> Any:
    """A parameter as the table shows it: 30 for 30.0, and `30+300` for several values at once."""
    if isinstance(value, list | tuple):
        return "+".join(str(show(item)) for item in value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def varying(runs: list[Run]) -> dict[str, list[str]]:
    """What tells these runs apart: each key that differs among the runs that have it, with its values."""
    seen: dict[str, dict[str, None]] = {}
    for run in runs:
        keys = {"dataset": run.dataset, "method": run.method, **run.parameters, "k": run.k}
        for name, value in (keys if run.seed is None else keys | {"seed": run.seed}).items():
            seen.setdefault(name, {})[str(show(value))] = None
    return {name: list(values) for name, values in seen.items() if len(values) > 1}


def _arrays(path: Path) -> dict[str, Array]:
    with np.load(path) as arrays:
        return dict(arrays)
