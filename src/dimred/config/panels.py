"""One panel of a declared figure, which is also one call of a function in `dimred.plot`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import coerce, declared, parameter, resolve
from dimred.config import panel_runs
from dimred.config.panel_runs import COSTS, SEEDS, R, keys_of
from dimred.methods.naming import has_trait
from dimred.metrics.catalogue import SCORES, find_score

PlotKind = Literal["map", "scores", "scree", "loadings", "shepard", "rnx", "critical_difference"]

_OWN_KEYS: dict[PlotKind, tuple[str, ...]] = {
    "map": ("dataset", "method", "recommended", "components", "color", "shape", "highlight", "names"),
    "scores": ("dataset", "method", "x", "y"),
    "scree": ("dataset",),
    "loadings": ("dataset", "method", "components", "top"),
    "shepard": ("dataset", "method", "recommended"),
    "rnx": ("dataset", "method"),
    "critical_difference": ("score", "selection"),
}
_COMMON_KEYS = ("plot", "title", "x_label", "y_label", "span")


@dataclass(frozen=True)
class PanelSpec:
    plot: PlotKind = parameter("map", "What the panel shows.")
    dataset: tuple[str, ...] = parameter(
        (),
        "The data set, if there are several. Keys such as `data_noise` choose among its variants. "
        "A plot of `scores` averages over a list of data sets or, unset, over all.",
    )
    method: tuple[str, ...] = parameter(
        (),
        "A method or an experiment's display name; for `scores` and `rnx`, also a list. Further keys, "
        "such as `k`, `perplexity` or `seed`, narrow the choice. Without `seed`, a map has the typical one.",
    )
    recommended: bool | Literal["local", "global"] = parameter(
        False,
        "Show the recommended run, as a map without `method` does, or the best for `local` or `global` "
        "structure. Add `k` to choose the output dimension.",
    )
    components: tuple[int, ...] = parameter(
        (), "Counted from 1: up to three for a map (unset, the first two), or one for `loadings`.", at_least=1
    )
    color: str | None = parameter(None, "Like the figure's `color`, for this map only.")
    shape: str | None = parameter(None, "A metadata column of up to eight values that sets a map's markers.")
    highlight: dict[str, tuple[str, ...]] | tuple[str, ...] = parameter(
        (), "Classes or sample ids to draw on top while the rest fades, or values by column: `{sex: female}`."
    )
    names: bool | None = parameter(
        None, "Whether a map names its samples. Unset, it names up to 30 if there is room."
    )
    x: str | None = parameter(
        None,
        "For `scores`: a parameter, a data axis such as `data_noise`, `dataset`, `method`, `fit_seconds`, "
        "`fit_peak_mb` or a score.",
    )
    y: str | None = parameter(
        None, "For `scores`: a score, `fit_seconds` or `fit_peak_mb`. Unset, the score that ranks the runs."
    )
    top: int = parameter(12, "For `loadings`: how many features to show.", at_least=1, at_most=60)
    score: str | None = parameter(None, "For `critical_difference`: the score that ranks the methods.")
    selection: Literal["defaults", "best_of_grid"] | None = parameter(
        None, "For `critical_difference`: which setting stands for each method."
    )
    title: str | None = parameter(None, "The panel's title. Unset, it names what is shown.")
    x_label: str | None = parameter(None, "Your own label for the horizontal axis.")
    y_label: str | None = parameter(None, "Your own label for the vertical axis.")
    span: int = parameter(1, "How many columns of the figure the panel takes.", at_least=1)


@dataclass(frozen=True)
class Panel:
    spec: PanelSpec
    wanted: dict[str, Any]
    """The further keys: the values that its runs must have."""

    @property
    def is_recommended(self) -> bool:
        """Whether the advice chooses its run."""
        spec = self.spec
        names_a_run = spec.method or any(not _names_data(key) and key != "k" for key in self.wanted)
        return bool(spec.recommended) or (spec.plot in ("map", "shepard") and not names_a_run)

    def runs(self, among: Sequence[R]) -> list[R]:
        """The planned or finished runs that it shows, or that its recommended run is chosen from."""
        spec = self.spec
        runs = panel_runs.of_methods(panel_runs.of_datasets(among, spec.dataset), spec.method)
        if spec.plot == "loadings":
            runs = _with_loadings(runs, is_named=bool(spec.method))
        wanted = dict(self.wanted)
        if self.is_recommended or spec.plot == "critical_difference":
            wanted.pop("k", None)  # they go by the dimension that a fit ends up with
        several = spec.plot in ("scores", "rnx")
        runs = panel_runs.narrowed(runs, wanted, [*_OWN_KEYS[spec.plot], *_COMMON_KEYS], several)
        if spec.plot == "critical_difference":
            return _of_several_datasets(runs)
        if spec.plot == "scores":
            runs = self._along_x(runs)
        else:
            panel_runs.check_one(runs, "data sets", only_data=True)
        if self.is_recommended or spec.plot == "scree":
            return runs
        if "k" not in wanted and spec.x != "k":
            runs = panel_runs.of_shared_dimension(
                _of_enough_dimensions(runs, max(spec.components, default=0))
            )
        if not several:
            panel_runs.check_one(runs, "settings")
            check_components(spec.components, runs[0].parameters.get("k"))
        return runs

    def _along_x(self, runs: list[R]) -> list[R]:
        """Those with a value of x. A method that is named but lacks the parameter stays, as a level line."""
        x = self.spec.x or ""
        if not (having := [run for run in runs if x in keys_of(run)]):
            return runs
        if _names_data(x):
            return having
        methods = {run.method for run in having}
        return having + [run for run in runs if self.spec.method and run.method not in methods]

    def check(self, planned: Sequence[Any], own_scores: Sequence[str]) -> None:
        """Refuse what the config shows to be wrong. What else a method reports, only its results tell."""
        runs, spec = self.runs(planned), self.spec
        keys = list(dict.fromkeys(key for run in runs for key in keys_of(run) if key not in SEEDS))
        scores = [*SCORES, *own_scores]
        columns = {"x": (spec.x, [*keys, *COSTS]), "y": (spec.y, [*COSTS]), "score": (spec.score, [])}
        for key, (name, others) in columns.items():
            known = [*others, *scores]
            if name is None or name in known or find_score(name):
                continue
            if _names_data(name) or get_close_matches(name, known, cutoff=0.75):
                raise UserError(f"{key}: these runs have no {name!r}. {suggest(name, known)}")


def read_panel(keys: Mapping[str, Any], where: str = "") -> Panel:
    """`where` prefixes the keys in messages."""
    own, prefix = declared(PanelSpec), f"{where}." if where else ""
    spec = resolve(PanelSpec, {key: keys[key] for key in keys if key in own}, where)
    panel = Panel(spec, {key: _parsed(keys[key]) for key in keys if key not in own})

    def refuse(key: str, why: str) -> UserError:
        return UserError(f"{prefix}{key}: {why}")

    for key in own.keys() & keys.keys() - {*_OWN_KEYS[spec.plot], *_COMMON_KEYS}:
        if getattr(spec, key) != own[key].default:
            plots = " or ".join(plot for plot, taken in _OWN_KEYS.items() if key in taken)
            raise refuse(key, f"a {spec.plot} panel does not take this key. It belongs to `plot: {plots}`.")
    if spec.recommended and spec.method:
        raise refuse("recommended", "choose the run either by `method` or by `recommended`.")
    for key in sorted(panel.wanted):
        if spec.recommended and key != "k" and not _names_data(key):
            raise refuse(key, "only `k` and the data set's axes narrow a recommended run.")
        if spec.plot == "critical_difference" and key != "k":
            raise refuse(key, "this panel takes only `score`, `selection` and `k`.")
    if spec.plot == "scores" and (spec.x is None or spec.x in SEEDS):
        raise refuse(
            "x", "name a key such as perplexity, data_noise or fit_seconds. Seeds are averaged over."
        )
    most = 1 if spec.plot == "loadings" else 3
    if len(spec.components) > most:
        raise refuse("components", f"a {spec.plot} panel shows at most {most}, got {list(spec.components)}.")
    return panel


def check_components(components: Sequence[int], k: Any) -> None:
    if isinstance(k, int) and max(components, default=0) > k:
        raise UserError(f"components asks for number {max(components)}, but the run has k = {k}.")


def _of_enough_dimensions(runs: list[R], needed: int) -> list[R]:
    return [run for run in runs if (run.parameters.get("k") or needed) >= needed] or runs


def _with_loadings(runs: list[R], is_named: bool) -> list[R]:
    """Unless a method is named, those whose components are ordered by variance go before sources."""
    found = [run for run in runs if has_trait(run.method, "has_loadings")]
    if not found:
        methods = ", ".join(dict.fromkeys(run.method for run in runs))
        raise UserError(f"loadings need a linear method such as pca or ica, but these runs are of {methods}.")
    return [run for run in found if is_named or not has_trait(run.method, "separates_sources")] or found


def _of_several_datasets(runs: list[R]) -> list[R]:
    if len({keys_of(run)["dataset"] for run in runs}) < 2:
        raise UserError("ranks need several data sets. Variants and seeds of one do not count.")
    return runs


def _names_data(key: str) -> bool:
    return key.startswith("data_")


def _parsed(value: Any) -> Any:
    """`--config` hands numbers over as text, and YAML reads 1e-3 as text."""
    if isinstance(value, list | tuple):
        return [_parsed(item) for item in value]
    return coerce(bool | int | float | None | str, value, "panels") if isinstance(value, str) else value
