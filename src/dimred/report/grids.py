"""A set of settings as a few full grids that together hold exactly those settings."""

from collections.abc import Iterable, Mapping

from dimred.common.text import natural_order

Grid = dict[str, frozenset[str]]
"""Every combination of these values. A parameter that does not apply is absent."""


def exact_grids(settings: Iterable[Mapping[str, str]]) -> list[Grid]:
    """Grids that share no setting. Two grids are joined only if they differ in one parameter alone."""
    distinct = {frozenset(setting.items()): setting for setting in settings}
    grids = [{name: frozenset([value]) for name, value in each.items()} for each in distinct.values()]
    names = list(dict.fromkeys(name for grid in grids for name in grid))
    while True:
        before = len(grids)
        for name in reversed(names):
            grids = _joined_along(name, grids)
        if len(grids) == before:
            return grids


def _joined_along(axis: str, grids: list[Grid]) -> list[Grid]:
    joined: dict[object, Grid] = {}
    for grid in grids:
        others = (axis in grid, frozenset(item for item in grid.items() if item[0] != axis))
        joined[others] = grid | {axis: grid[axis] | joined[others][axis]} if others in joined else grid
    return list(joined.values())


def grids_text(grids: list[Grid]) -> str:
    """What all grids share is said once, and then what each adds."""
    shared = {name: values for name, values in grids[0].items() if all(g.get(name) == values for g in grids)}
    if len(grids) == 1:
        return _text(shared)
    own = [{name: values for name, values in grid.items() if name not in shared} for grid in grids]
    alternatives = " or ".join(f"[{_text(grid) or 'nothing further'}]" for grid in own)
    return f"{_text(shared)}; and either {alternatives}" if shared else f"either {alternatives}"


def _text(grid: Grid) -> str:
    return "; ".join(f"{name} = {', '.join(sorted(values, key=_by_size))}" for name, values in grid.items())


def _by_size(value: str) -> tuple[float, tuple[str, str]]:
    try:
        return float(value), ("", "")
    except ValueError:
        return float("inf"), natural_order(value)
