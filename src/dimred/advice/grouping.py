"""Describe the supported groups of a map: their sizes, classes and distinguishing features."""

import numpy as np

from dimred.advice.record import Group, Grouping, Marker
from dimred.common.text import count
from dimred.metrics.groups import LEAST_ROWS, SAMPLE, SampleGroups
from dimred.metrics.groups.gaps import LEAST_SIZE
from dimred.metrics.sampling import draw
from dimred.numerics.arrays import Data, Indices, Matrix, dense
from dimred.numerics.parallel import sum_blocks
from dimred.preprocessing.dataset import Prepared

MARKERS, DESCRIBED = 8, 3
"""Features that are stored for a group, and that its description names."""
LEAST_EFFECT = 0.5
"""In standard deviations. A feature that differs less does not set a group apart."""
FEW_SAMPLES = 60
"""Among so few samples, a reader takes three or four close points for a group."""
WEAK_TEST = 500
"""With fewer samples, finding no gap says little."""
PRIOR_SAMPLES = 20
"""A feature's variance is shrunk towards the mean of all, which weighs as much as so many samples."""


def can_test(data: Prepared) -> bool:
    """Whether there are enough samples to test for groups."""
    return len(data.ids) >= LEAST_ROWS


def describe(found: SampleGroups, data: Prepared, has_features: bool) -> Grouping:
    sizes, islands = np.bincount(found.groups), int(found.islands.max()) + 1
    effects = _effects(data.X, found.groups) if has_features and len(sizes) > 1 else np.zeros((len(sizes), 0))
    groups = []
    for number, size in enumerate(sizes.tolist()):
        inside = found.groups == number
        strongest = np.argsort(-np.abs(effects[number]), kind="stable")[:MARKERS]
        markers = tuple(
            Marker(data.feature_names[feature], round(float(effects[number, feature]), 3))
            for feature in strongest
            if abs(effects[number, feature]) >= LEAST_EFFECT
        )
        words = (f"{'high' if each.effect > 0 else 'low'} {each.feature}" for each in markers[:DESCRIBED])
        own_islands = len(np.unique(found.islands[inside]))
        groups.append(Group(size, own_islands, markers, *_commonest_class(data, inside), ", ".join(words)))
    summary = _summary(len(sizes), islands, len(found.groups))
    if can_test(data) and len(sizes) == 1 and len(found.groups) < WEAK_TEST:
        summary += f" With {len(found.groups)} samples the test is weak, and can miss real groups."
    if can_test(data) and len(found.groups) < FEW_SAMPLES:
        summary += f" Groups of fewer than {LEAST_SIZE} samples cannot be tested."
    return Grouping(tuple(groups), islands, summary)


def _effects(X: Data, groups: Indices) -> Matrix:
    """Per group and feature, its mean less that of the rest, in moderated standard deviations of all rows."""
    rows = np.sort(draw(len(groups), SAMPLE))
    members, origin = groups[rows] == np.arange(groups.max() + 1)[:, None], dense(X[rows[:1]]).astype(float)

    def sums(part: slice) -> Matrix:
        values = dense(X[rows[part]]) - origin
        return np.vstack([members[:, part] @ values, (values**2).sum(axis=0)])

    totals = sum_blocks(sums, len(rows), 1 + 2**20 // X.shape[1])
    inside, everything, sizes = totals[:-1], totals[:-1].sum(axis=0), members.sum(axis=1, keepdims=True)
    variances = np.maximum(totals[-1] / len(rows) - (everything / len(rows)) ** 2, 0)
    prior = variances.sum() / max(np.count_nonzero(variances), 1)
    deviations = np.sqrt((len(rows) * variances + PRIOR_SAMPLES * prior) / (len(rows) + PRIOR_SAMPLES))
    differences = inside / np.maximum(sizes, 1) - (everything - inside) / np.maximum(len(rows) - sizes, 1)
    return np.divide(differences, deviations, out=np.zeros_like(differences), where=deviations > 0)


def _commonest_class(data: Prepared, inside: Indices) -> tuple[str | None, float | None]:
    if data.classes is None or not (counts := np.bincount(data.classes.codes[inside] + 1)[1:]).any():
        return None, None
    return data.classes.names[counts.argmax()], round(float(counts.max() / counts.sum()), 3)


def _summary(groups: int, islands: int, samples: int) -> str:
    if samples < LEAST_ROWS:
        return f"{count(samples, 'sample')} are too few to test for groups."
    if groups == 1 and islands == 1:
        return "The data supports no separate groups in this map."
    if groups == 1:
        return f"The data supports none of the map's {islands:,} islands, so do not read them as clusters."
    others = islands - groups
    rest = {0: "", 1: "; the other island is not"}.get(others, f"; the other {others:,} islands are not")
    return f"{groups:,} groups are supported by the data{rest}."
