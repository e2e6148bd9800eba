"""How the pages name methods, settings and numbers."""

from collections.abc import Iterable
from typing import Any

from dimred.advice.record import Group
from dimred.advice.titles import changed_parameters
from dimred.common.parameters import Parameter, declared
from dimred.methods import MODULES, get_method
from dimred.methods.naming import method_title
from dimred.metrics.catalogue import Score
from dimred.store.results import varying
from dimred.store.runs import Run

_DISTANCES = {
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "braycurtis": "Bray-Curtis",
    "jaccard": "Jaccard",
    "gower": "Gower",
    "precomputed": "the given",
}


def declarations(method: str) -> dict[str, Parameter]:
    """Empty for other people's methods."""
    settings: Any = get_method(method).settings if method in MODULES else None
    return declared(settings) if settings else {}


def run_title(run: Run) -> str:
    return (run.name or method_title(run.method)) + (", shuffled data" if run.control == "shuffled" else "")


def telling(runs: list[Run]) -> dict[str, list[str]]:
    """Per method, the parameters worth showing besides k: those that vary, or are not at their default."""
    names = {}
    for method in dict.fromkeys(run.method for run in runs):
        kin = [run for run in runs if run.method == method]
        changed = {name for run in kin for name in changed_parameters(run)}
        shown = (changed | varying(kin).keys() | {"file"}) - {"k"}
        names[method] = [
            name for name in dict.fromkeys(n for run in kin for n in run.parameters) if name in shown
        ]
    return names


def score_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3f}" if abs(value) < 1000 else f"{value:.3g}"


def explained(score: Score) -> str:
    return f"{score.meaning} Scale: {score.scale}."


def group_note(group: Group) -> str:
    """Such as "98% Gentoo; high flipper_length, low bill_depth"."""
    label = f"{group.label_share:.0%} {group.label}" if group.label is not None else ""
    return "; ".join(filter(None, ["mixed classes" if group.is_mixed else label, group.description]))


def distance_name(distance: str) -> str:
    return _DISTANCES.get(distance, distance)


def series(items: Iterable[str]) -> str:
    """a, b and c."""
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last
