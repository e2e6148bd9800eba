"""From a run's parameters to what its method is called with. It decides results, so it is in their keys."""

from typing import Any, TypeVar

from dimred.common.parameters import declared, resolve
from dimred.methods.base import Method
from dimred.preprocessing.settings import SpaceSettings

S = TypeVar("S")
Parameters = dict[str, Any]

DISTANCES = declared(SpaceSettings)["distance"].choices
RESERVED = ("method", "datasets", "seeds", "name", "reads", "k")
"""Keys of an experiment. A transformer's own argument of such a name gets a trailing underscore."""


def settings_of(method: Method[S, Any], parameters: Parameters, where: str = "") -> S:
    """A run can have any distance that a data set can. Its space then hands the method a metric for it."""
    rest = {name: value for name, value in parameters.items() if name != "metric" or value not in DISTANCES}
    return resolve(method.settings, rest, where)


def arguments_of(parameters: Parameters) -> Parameters:
    """A run's parameters under the names that its transformer uses."""
    names = {f"{name}_": name for name in RESERVED} | {"k": "n_components"}
    return {names.get(name, name): value for name, value in parameters.items()}
