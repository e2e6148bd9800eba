"""What a method is fitted to in a space. The pipeline and the explorer both ask here."""

from dataclasses import replace
from typing import Any, TypeVar

from dimred.common.errors import Impossible
from dimred.common.parameters import declared
from dimred.methods.base import Method
from dimred.neighbors.metric import EUCLIDEAN
from dimred.numerics.arrays import Data
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.space import TOO_LARGE_TO_CENTRE, Space

S = TypeVar("S")


def method_input(method: Method[S, Any], settings: S, data: Prepared, space: Space) -> tuple[Data, S]:
    """The rows to fit, and the settings with the space's metric.

    Raises
    ------
    Impossible
        With the reason, if the method cannot work in this space.
    """
    if method.linear:
        space.check_features(method.title)
        return space.values(data.X), settings
    if "metric" in declared(method.settings):
        with_metric: Any = settings
        settings = replace(with_metric, metric=space.metric)
    elif space.metric not in EUCLIDEAN:
        space.check_features(method.title)
        raise Impossible(
            f"{method.title} works with inner products, so it cannot follow the {space.distance} distance. "
            "PCoA, t-SNE and UMAP can."
        )
    if space.uncentred and method.needs_origin(settings):
        raise Impossible(f"This setting {TOO_LARGE_TO_CENTRE}")
    return space.coordinates(data.X), settings
