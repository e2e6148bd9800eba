"""A run as a map: which components to draw, what to call them, and how its samples look."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.config.panels import PanelSpec
from dimred.figures.charts.map import View
from dimred.figures.charts.scatter import Look
from dimred.figures.coloring import Coloring, by_columns, by_metadata, by_numbers, by_point_score
from dimred.figures.keys import MARKERS
from dimred.methods.naming import axis_titles, has_trait
from dimred.metrics.catalogue import POINT_SCORES
from dimred.numerics.arrays import Array, dense, is_sparse
from dimred.preprocessing.dataset import Prepared
from dimred.store.runs import Run

HOLDOUT = "holdout"
FEW_SAMPLES, MOST_NAMES = 30, 200
"""Samples that are named unasked, and at most."""


def with_seed(title: str, run: Run) -> str:
    return title if run.seed is None else f"{title}, seed {run.seed}"


def axis_labels(run: Run, components: Sequence[int]) -> list[str]:
    return axis_titles(run.method, components, run.traces())


def shown_components(k: int) -> range:
    """All of up to three components, and else the first two."""
    return range(k if k <= 3 else 2)


def view_of(run: Run, look: Look, title: str, components: Sequence[int] = (), ticks: bool = False) -> View:
    """A look of more samples than the run was fitted to is one of `with_held_out`."""
    Y, components = run.embedding(), list(components or shown_components(run.k))
    if len(look.coloring.values) > len(Y):
        Y = np.vstack([Y, run.holdout_embedding()])
    ticks = ticks and has_trait(run.method, "component_name")
    return View(Y[:, components], look, title, axis_labels(run, components), ticks)


def with_held_out(data: Prepared) -> Prepared:
    """The fitted samples and then the held-out ones, with a column that tells them apart."""
    from scipy.sparse import vstack

    if (held := data.held_out) is None:
        return data
    roles = np.repeat(np.array(["fitted", "held out"], object), [len(data.ids), len(held.ids)])
    metadata = {name: np.concatenate([column, held.metadata[name]]) for name, column in data.metadata.items()}
    X = vstack([data.X, held.X], "csr") if is_sparse(data.X) else np.vstack([data.X, held.X])
    return replace(data, X=X, ids=np.concatenate([data.ids, held.ids]), metadata={HOLDOUT: roles} | metadata)


def look_of(data: Prepared, coloring: Coloring) -> Look:
    """A few samples are named."""
    return Look(coloring, names=data.ids if len(data.ids) <= FEW_SAMPLES else None)


def coloring_of(data: Prepared, run: Run, name: str) -> Coloring:
    """By a metadata column, a feature or a score of each point."""
    if name in data.metadata:
        return by_metadata(data, name)
    if name in data.feature_names:
        return by_numbers(
            name, _unstandardized(data, data.feature_names.index(name)), counts=data.preparation.log1p
        )
    if name in POINT_SCORES and run.scores_path and name in (arrays := run.score_arrays()):
        held_out = np.full(len(data.ids) - len(arrays[name]), np.nan)
        return by_point_score(name, np.concatenate([arrays[name], held_out]))
    if name in POINT_SCORES:
        raise UserError(f"color: this run was not scored for {name}.")
    for remedy, names in data.dropped_features.items():
        if name in names:
            raise UserError(f"color: preparation dropped {name!r} from {run.dataset}. To keep it, {remedy}.")
    hint = suggest(name, [*data.metadata, *POINT_SCORES, *data.feature_names])
    raise UserError(f"color: {run.dataset} has no column or feature {name!r}. {hint}")


def styled(data: Prepared, coloring: Coloring, spec: PanelSpec) -> Look:
    """With the shapes, names and highlight that a panel asks for."""
    look = look_of(data, coloring)
    if spec.names and len(data.ids) > MOST_NAMES:
        raise UserError(
            f"names: a map has room for {MOST_NAMES} names, and this one has {len(data.ids):,} samples. "
            "List the ids that matter under `highlight`."
        )
    if spec.names is not None:
        look = replace(look, names=data.ids if spec.names else None, always_named=True)
    if spec.shape:
        look = replace(look, shapes=_shapes(data, spec.shape))
    if spec.highlight:
        look = _highlighting(look, data, spec.highlight)
    return replace(look, names=None) if spec.names is False else look


def _shapes(data: Prepared, name: str) -> Coloring:
    classes = _classes(data, name, "shape")
    if len(classes.names) > len(MARKERS):
        raise UserError(
            f"shape: {name} has {len(classes.names):,} values, and there are {len(MARKERS)} marker shapes. "
            "Use it as `color` instead."
        )
    return classes


def _highlighting(look: Look, data: Prepared, wanted: Sequence[str] | Mapping[str, Sequence[str]]) -> Look:
    """`wanted` lists classes of the colouring and sample ids, or maps columns to values that all must fit."""
    if isinstance(wanted, Mapping):
        masks = []
        for column, values in wanted.items():
            classes = _classes(data, column, "highlight")
            _check_known(values, classes.names, f"the column {column} has no value")
            masks.append(_among(classes.cells, values))
        if not (mask := np.all(masks, axis=0)).any():
            raise UserError("highlight: no sample has all of these values. Leave out a column.")
        return replace(look, highlighted=mask)
    classes_wanted = [name for name in wanted if name in look.coloring.names]
    ids = [name for name in wanted if name not in classes_wanted]
    _check_known(ids, [*look.coloring.names, *data.ids], "there is no class or sample")
    by_id = _among(data.ids, ids)
    if look.names is None and 0 < by_id.sum() <= FEW_SAMPLES:
        look = replace(look, names=np.where(by_id, data.ids, ""), always_named=True)
    return replace(look, highlighted=by_id | _among(look.coloring.cells, classes_wanted))


def _among(cells: Array, wanted: Sequence[str]) -> Array:
    return np.fromiter(map(set(wanted).__contains__, cells.tolist()), bool, len(cells))


def _check_known(wanted: Sequence[str], known: Sequence[str], complaint: str) -> None:
    for name in sorted(set(wanted).difference(known)):
        raise UserError(f"highlight: {complaint} {name!r}. {suggest(name, known)}")


def _classes(data: Prepared, name: str, key: str) -> Coloring:
    """Any metadata column as classes, also one of numbers or dates."""
    if name not in data.metadata:
        hint = suggest(name, data.metadata) if data.metadata else "This data set has none."
        raise UserError(f"{key}: there is no metadata column {name!r}. {hint}")
    found = by_metadata(data, name)
    if found.scale is None:
        return found
    cells = (
        found.cells if found.scale.dates else [f"{v:.15g}" if v == v else "" for v in found.values.tolist()]
    )
    return by_columns(name, [np.array(cells, object)])[0]


def _unstandardized(data: Prepared, feature: int) -> Array:
    """A feature in its own units, after any normalisation and logarithm."""
    values = data.unscaled(dense(data.X[:, [feature]]), np.array([feature]))[:, 0]
    if data.preparation.factor is None:
        return values
    digits = np.finfo(data.X.dtype).precision - 1  # those that survive the way there and back
    return values.round(digits - int(np.log10(np.abs(values).max() or 1))) + 0.0
