"""The space of a data set: coordinates and a distance, which together define "near".

Each way of making one is a module: `batch`, `denoise` and `distances`. They are applied in this order.
"""

from dataclasses import dataclass, replace

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.neighbors.metric import EUCLIDEAN
from dimred.numerics.arrays import Array, Data, Vector, is_sparse
from dimred.numerics.parallel import threads
from dimred.preprocessing import batch, denoise, distances
from dimred.preprocessing.batch import Correction
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.denoise import Signal
from dimred.preprocessing.parallel_analysis import Analysis
from dimred.preprocessing.recipe import Preparation
from dimred.preprocessing.settings import MAX_DENSIFIED, NO_NEW_ROWS, SpaceSettings

TOO_LARGE_TO_CENTRE = (
    "needs centred data, and the data is too large to centre without making it dense. For the data set, "
    "set denoise to a number of components, keep fewer features or samples, or set standardize: false."
)


@dataclass(frozen=True, eq=False)
class Space:
    """Stored as a record, so its field names are a format. It holds no copy of the values."""

    distance: str
    """The distance as the config names it."""
    metric: str
    """What methods and scores apply to the coordinates."""
    summary: tuple[str, ...] = ()
    """What was done and why, for the log and the report."""
    steps: tuple[str, ...] = ()
    """The sentences of `summary` that belong in a methods section."""
    correction: Correction | None = None
    signal: Signal | None = None
    """The principal components that replace the values, if they were denoised."""
    analysis: Analysis | None = None
    """The parallel analysis of `values`, if one was needed."""
    centre: Vector | None = None
    """What remains to be subtracted from sparse values that were standardized."""
    weights: Vector | None = None
    """Per feature, the factor that turns Manhattan distance into Gower's."""
    uncentred: bool = False
    """Whether the coordinates lack the centring that `standardize` asks for, being too large for it."""

    @property
    def components(self) -> int | None:
        """How many principal components were kept. None if the data was not denoised."""
        return len(self.signal.axes) if self.signal else None

    @property
    def places_new_rows(self) -> bool:
        return self.correction is None and self.metric != "precomputed"

    def coordinates(self, X: Data) -> Data:
        """What neighbour graphs, kernel methods and scores read, given the values that it was built from."""
        if self.signal:
            return self.signal.coordinates(self.signal.scores, self.distance)
        return self._rescaled(self.values(X))

    def values(self, X: Data) -> Data:
        """What linear methods read, given the values that it was built from."""
        return self.correction.apply(X) if self.correction else X

    def check_features(self, what: str = "This method") -> None:
        """Raise `Impossible` if there are only distances."""
        if self.metric == "precomputed":
            raise Impossible(f"{what} needs features, and this data set is a distance matrix.")

    def place(self, X: Data, linear: bool = False) -> Data:
        """The `coordinates` of new prepared rows or, for a linear method, their `values`."""
        if not self.places_new_rows:
            raise UserError(NO_NEW_ROWS["batch" if self.correction else "precomputed"])
        if linear:
            return X
        if self.signal:
            return self.signal.coordinates(self.signal.project(X), self.distance)
        return self._rescaled(X)

    def _rescaled(self, X: Data) -> Data:
        if self.centre is not None:
            X = X.toarray() if is_sparse(X) else X.copy()
            X -= self.centre.astype(X.dtype)
        return distances.rescaled(X, self.distance, self.weights)


def space_of(data: Prepared, settings: SpaceSettings, like: Space | None = None) -> Space:
    """The space of a prepared data set."""
    return build_space(data.X, settings, data.batches, like, data.preparation)


def build_space(
    X: Data,
    settings: SpaceSettings,
    batches: Array | None = None,
    like: Space | None = None,
    preparation: Preparation | None = None,
) -> Space:
    """The space of the values X.

    Parameters
    ----------
    X : array or CSR matrix of shape (samples, features)
        The prepared values.
    settings : SpaceSettings
        The data set's `distance`, `denoise` and `batch`.
    batches : array of shape (samples,), optional
        Each sample's batch, if `settings.batch` is set.
    like : Space, optional
        For a shuffled control, the space of the real data. The control gets as many components, since
        a projection alone would otherwise pass for structure.
    preparation : Preparation, optional
        What made X. It knows whether sparse values still lack their centring, and which columns together
        encode one categorical variable.

    Raises
    ------
    Impossible
        If the distance is not defined for these values.
    """
    distance = settings.distance
    distances.check_values(X, distance)
    space = Space(distance, "manhattan" if distance == "gower" else distance)
    if distance != "euclidean":
        space = _noting(space, distances.SENTENCES[distance])
    centre = preparation.centre if preparation else None
    codes = batch.batch_codes(batches) if settings.batch and batches is not None else None
    by_harmony = codes is not None and len(codes) >= batch.HARMONY_SAMPLES

    with threads():
        if codes is not None and not by_harmony:
            space = replace(space, correction=batch.regress(X, codes))
            space = _noting(space, batch.describe(settings.batch, codes, None))
        if distance in EUCLIDEAN:
            wanted = settings.denoise if like is None else like.components or False
            found = denoise.find_signal(space.values(X), wanted, centre)
            space = replace(space, signal=found.signal, analysis=found.analysis)
            space = _noting(space, found.step, found.reason)
        elif not isinstance(settings.denoise, str | bool):
            space = _noting(space, "", f"denoise does not apply under the {distance} distance.")
        if codes is not None and by_harmony:
            correction, signal = batch.harmonize(X, codes, space.signal)
            space = replace(space, correction=correction, signal=signal, analysis=None)
            space = _noting(space, batch.describe(settings.batch, codes, len(correction.directions)))
        if distance == "gower":
            variables = preparation.variables if preparation else np.arange(X.shape[1])
            space = replace(space, weights=distances.gower_weights(space.values(X), variables))

    if space.signal:
        return replace(space, metric="euclidean" if distance == "euclidean" else "cosine")
    if centre is None or X.shape[0] * X.shape[1] <= MAX_DENSIFIED:
        return replace(space, centre=centre)
    if distance in ("cosine", "correlation"):
        raise Impossible(f"The {distance} distance {TOO_LARGE_TO_CENTRE}")
    return replace(space, uncentred=True)


def _noting(space: Space, step: str, reason: str = "") -> Space:
    steps, summary = (*space.steps, step), (*space.summary, step, reason)
    return replace(space, steps=tuple(filter(None, steps)), summary=tuple(filter(None, summary)))
