"""Read a results folder: for notebooks, and for the steps that compare, draw and report runs."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from dimred.common.errors import UserError, suggest
from dimred.common.records import load_json
from dimred.numerics.arrays import Data
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.space import Space
from dimred.store.data import ALL_FEATURES
from dimred.store.data_view import DataView
from dimred.store.index import INDEX_FORMAT, Index
from dimred.store.runs import Run, show

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")


class Results:
    """The data sets and runs of one config.

    Attributes
    ----------
    root : Path
        The results folder.
    config : dict
        The config with its defaults filled in.
    runs : list of Run
        In the order of `metrics.csv`, controls included.
    datasets : dict
        Per data set, or variant of one, the folders of its `data`, `space`, `components` and `groups`.
    """

    def __init__(self, root: Path, index: Index) -> None:
        self.root, self.config, self.datasets = root, index.config, index.datasets
        self.runs = [Run(root=root, **vars(entry)) for entry in index.runs]
        self._data: dict[tuple[str, str | None], Prepared] = {}
        self._spaces: dict[str | None, Space] = {}

    def data(self, of: str | Run) -> Prepared:
        """The prepared data.

        Parameters
        ----------
        of : str or Run
            A data set, or a run for the data that it saw (shuffled, for that control).

        Returns
        -------
        Prepared
            With the values `X`, the `ids` and the `metadata`.
        """
        return self._load(self._fitted_view(of))

    def all_features(self, of: str | Run) -> Prepared:
        """The data with the features that `highly_variable` or `most_variable` left out, if they were stored.

        Parameters
        ----------
        of : str or Run
            As for `data`.

        Returns
        -------
        Prepared
            Not standardized. Without `store_all_features`, or where none were left out, it is `data(of)`.
        """
        view = self._fitted_view(of)
        whole = DataView(f"{view.data}/{ALL_FEATURES}")
        return self._load(whole if not view.shuffled and (self.root / whole.data).is_dir() else view)

    def space(self, of: str | Run) -> Space:
        """The space in which samples are compared.

        Parameters
        ----------
        of : str or Run
            A data set, or a run for the space in which it was scored.

        Returns
        -------
        Space
        """
        if isinstance(of, Run) and of.scored_in is None:
            distance = of.scores.get("score_distance", "euclidean")
            return Space(distance, distance)
        view = self._view(of)
        if view.space not in self._spaces:
            self._spaces[view.space] = view.load_space(self.root)
        return self._spaces[view.space]

    def coordinates(self, of: str | Run) -> Data:
        """The samples in `space(of)`, to be compared by its `metric`."""
        return self.space(of).coordinates(self._load(self._view(of)).X)

    def settings(self, dataset: str) -> dict[str, Any]:
        """The keys of a data set, or of one variant of it, with their defaults."""
        run = next(run for run in self.runs if run.dataset == dataset)
        return self.config["datasets"][run.variant_of or dataset] | run.variant

    def _fitted_view(self, of: str | Run) -> DataView:
        return self._view(of) if isinstance(of, str) else of.fitted_in or DataView(of.data_path)

    def _view(self, of: str | Run) -> DataView:
        if isinstance(of, Run):
            return of.scored_in or DataView(of.data_path)
        if of not in self.datasets:
            raise UserError(f"There is no data set {of!r}. {suggest(of, self.datasets)}")
        return DataView(self.datasets[of]["data"], space=self.datasets[of].get("space"))

    def _load(self, view: DataView) -> Prepared:
        if (view.data, view.shuffled) not in self._data:
            self._data[view.data, view.shuffled] = view.load_data(self.root)
        return self._data[view.data, view.shuffled]

    def select(self, **wanted: Any) -> list[Run]:
        """Find finished runs.

        Parameters
        ----------
        **wanted
            Values of columns of `metrics.csv`, such as `method="pca"` or `data_noise=0.1`.
            Controls are left out unless `control` asks for them.

        Returns
        -------
        list of Run
        """
        wanted = {"control": None, "status": "ok"} | wanted
        return [run for run in self.runs if matches(run.row, run.dataset, wanted)]

    def run(self, **wanted: Any) -> Run:
        """The one run that `select` finds. If it finds none or several, the error says how to choose."""
        found = self.select(**wanted)
        return only(found, map(_choices, found), wanted, f"{self.root / 'metrics.csv'} lists the runs.")

    def table(self) -> "pandas.DataFrame":
        """The table of runs.

        Returns
        -------
        pandas.DataFrame
            `metrics.csv`, with each fit's time and memory as `fit_seconds` and `fit_peak_mb`.
        """
        import pandas

        path, text = self.root / "metrics.csv", {"dataset": str, "name": str}
        table = pandas.read_csv(path, dtype=text, keep_default_na=False, na_values=[""])
        usage = {run.path: run.usage for run in self.runs}
        for column in ("fit_seconds", "fit_peak_mb"):
            table[column] = pandas.Series(
                [usage.get(path, {}).get(column) for path in table["path"]], dtype=float
            )
        return table


def load(folder: str | Path = "results") -> Results:
    """Open a results folder.

    Parameters
    ----------
    folder : str or Path, default "results"

    Returns
    -------
    Results
    """
    path = Path(folder) / "index.json"
    if not path.is_file():
        raise UserError(f"{folder}: no finished results here (index.json is missing). Run `dimred run`.")
    return Results(Path(folder), load_json(path, Index, INDEX_FORMAT))


def matches(row: Mapping[str, Any], variant: str, wanted: Mapping[str, Any]) -> bool:
    """Whether a run's row has the wanted values. `dataset` may also be the name of its variant."""
    return all(
        row.get(key) == show(value) or (key, value) == ("dataset", variant) for key, value in wanted.items()
    )


def only(found: Sequence[T], rows: Iterable[Mapping[str, Any]], wanted: Mapping[str, Any], hint: str) -> T:
    if len(found) == 1:
        return found[0]
    asked = ", ".join(f"{name}={value}" for name, value in wanted.items())
    if not found:
        raise UserError(f"No run has {asked}. {hint}")
    choices = "; ".join(f"{name}: {', '.join(values)}" for name, values in _differences(rows).items())
    raise UserError(f"{len(found)} runs have {asked}. Choose further by {choices}.")


def varying(runs: list[Run]) -> dict[str, list[str]]:
    """What tells these runs apart: each key that differs among the runs that have it, with its values."""
    return _differences(map(_choices, runs))


def _choices(run: Run) -> dict[str, Any]:
    keys = run.data_columns | {"method": run.method, **run.parameters, "k": run.k}
    return keys if run.seed is None else keys | {"seed": run.seed}


def _differences(rows: Iterable[Mapping[str, Any]]) -> dict[str, list[str]]:
    seen: dict[str, dict[str, None]] = {}
    for row in rows:
        for name, value in row.items():
            seen.setdefault(name, {})[str(show(value))] = None
    return {name: list(values) for name, values in seen.items() if len(values) > 1}
