"""One run: its record, its embedding, its model and its scores."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from dimred.common.errors import UserError
from dimred.common.files import read_json
from dimred.common.records import from_json, load_json, load_record
from dimred.methods import MODULES, get_method
from dimred.numerics.arrays import Array, Data, Matrix
from dimred.preprocessing.arguments import settings_of
from dimred.preprocessing.method_input import method_input
from dimred.preprocessing.space import Space
from dimred.store.index import IndexEntry
from dimred.store.manifest import checked, read_manifest

RUN_FORMAT = 2
"""Of `run.json` and the files beside it. In format 1, a model holds its training rows."""


@dataclass(frozen=True)
class Outcome:
    """How a fit went."""

    status: Literal["ok", "skipped", "failed"]
    reason: str | None = None
    k: int | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    """Single values that the method reports about its fit."""


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted model. It also has the attributes of the method's own model, such as `components`."""

    fitted: Any
    space: Space
    linear: bool

    def transform(self, X: Data) -> Matrix:
        """Place rows in the embedding.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
            Prepared rows, like those of `results.data(run).X`. The model applies its space to them.

        Returns
        -------
        array of shape (n_samples, k)
        """
        return self.fitted.transform(self.space.place(X, self.linear))

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "fitted"), name)


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(IndexEntry):
    """One method with one setting and one seed on one prepared data set.

    Attributes
    ----------
    dataset, method, seed
        As in the config. For a data set with axes, `dataset` has a suffix for every axis but `seed`.
    parameters : dict
        The parameters that apply, defaults included.
    control : {"shuffled", "random_projection", None}
    path : str
        The run's folder, relative to the results folder.
    name : str or None
        The experiment's display name.
    variant_of : str or None
        The config's name for a data set with axes.
    variant : dict
        The values of the data set's axes. Runs that differ only in their `seed` here are replicates.
    """

    root: Path = field(repr=False)

    @cached_property
    def outcome(self) -> Outcome:
        if self.failure:
            return Outcome("failed", self.failure)
        return load_json(self.root / self.path / "run.json", Outcome, RUN_FORMAT)

    @property
    def status(self) -> str:
        """`ok`, `skipped` or `failed`."""
        return self.outcome.status

    @property
    def k(self) -> Any:
        """The embedding's dimension; for a run that did not happen, what was asked for."""
        return self.outcome.k or self.parameters.get("k")

    @cached_property
    def scores(self) -> dict[str, Any]:
        """The method's facts and the scores, by their column in `metrics.csv`."""
        if self.status != "ok":
            return {}
        measured = read_json(self.root / f"{self.scores_path}.json") if self.scores_path else {}
        return self.outcome.facts | measured

    @cached_property
    def usage(self) -> dict[str, float]:
        """`fit_seconds` and `fit_peak_mb`, with the search for a neighbour graph that runs share.

        Unlike everything else about a run, they differ between reruns.
        """
        manifest = read_manifest(self.root, "reduce", self.fit or self._folder_name)
        if manifest is None or self.status != "ok":
            return {}
        graph = read_manifest(self.root, "neighbors", self.graph) if self.graph else None
        jobs = [job.usage for job in (manifest, graph) if job]
        return {
            "fit_seconds": round(sum(job.work_seconds or job.seconds for job in jobs), 4),
            "fit_peak_mb": max(job.work_mb or job.peak_mb for job in jobs),
        }

    @property
    def data_columns(self) -> dict[str, Any]:
        """What names the run's data in a table."""
        axes = {f"data_{key}": show(value) for key, value in self.variant.items()}
        return {"dataset": self.variant_of or self.dataset} | axes

    @property
    def row(self) -> dict[str, Any]:
        """The run's row of `metrics.csv`."""
        head = self.data_columns | {"method": self.method, "k": self.k, "seed": self.seed}
        head |= {"name": self.name} if self.name else {}
        rest = {name: show(value) for name, value in self.parameters.items() if name != "k"}
        state = {"control": self.control, "status": self.status, "reason": self.outcome.reason}
        return self.scores | rest | head | state | {"path": None if self.failure else self.path}

    def embedding(self) -> Matrix:
        """The coordinates.

        Returns
        -------
        array of shape (n_samples, k)
            In the order of `results.data(run).ids`.
        """
        return np.load(self._file("embedding.npy"))

    def holdout_embedding(self) -> Matrix:
        """Where the fitted model places the rows that `holdout` kept from it.

        Returns
        -------
        array of shape (n_held_out, k)
            In the order of `results.data(run).held_out.ids`.
        """
        return np.load(self._file("holdout.npy"))

    def model(self) -> Any:
        """The fitted model.

        Returns
        -------
        Model
            Its `transform` takes prepared rows, like those of `results.data(run).X`.
        """
        if self.method not in MODULES:
            raise UserError(f"{self.path}: only dimred's own methods store a model, not {self.method}.")
        method = get_method(self.method)
        stored = load_record(self._file("model.npz"), method.model)
        if self.fitted_in is None:
            return stored
        data, space = self.fitted_in.load_data(self.root), self.fitted_in.load_space(self.root)
        X, settings = method_input(method, settings_of(method, self.parameters), data, space)
        return Model(method.with_data(stored, X, settings, self.embedding()), space, method.linear)

    def traces(self) -> dict[str, Array]:
        """What the method recorded while fitting, such as t-SNE's frames.

        Returns
        -------
        dict of arrays
        """
        return _arrays(self._file("traces.npz"))

    def score_arrays(self) -> dict[str, Array]:
        """Per-point scores and curves.

        Returns
        -------
        dict of arrays
        """
        return _arrays(self.root / f"{self.scores_path}.npz")

    @property
    def _folder_name(self) -> str:
        return self.path.partition("/")[2]

    def _file(self, name: str) -> Path:
        if self.status != "ok":
            raise UserError(f"{self.path}: this run is {self.status}: {self.outcome.reason}")
        if self.fitted_in is None:
            return self.root / self.path / name
        return checked(self.root, "run", self._folder_name, name)


def open_run(folder: Path) -> Run:
    """A run by its folder, whether or not the current config uses it."""
    folder = folder.resolve()
    root = folder.parents[2]
    places = {"root": root, "path": folder.relative_to(root).as_posix()}
    return from_json(Run, read_json(folder / "run.json") | places, folder)


def show(value: Any) -> Any:
    """A parameter as the table shows it: 30 for 30.0, and `30+300` for several values at once."""
    if isinstance(value, list | tuple):
        return "+".join(str(show(item)) for item in value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _arrays(path: Path) -> dict[str, Array]:
    with np.load(path) as arrays:
        return dict(arrays)
