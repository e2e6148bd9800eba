"""What `method:` can name: one of our methods, somebody else's transformer, or a file made elsewhere."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dimred.common.errors import Impossible, UserError, suggest
from dimred.common.hashing import remembered
from dimred.common.imports import import_object
from dimred.common.parameters import REQUIRED, applicable, declared, parameter, resolve
from dimred.config.code import Identity, our_code, users_code
from dimred.methods import MODULES, get_method
from dimred.methods.base import Cost, GraphRequest
from dimred.preprocessing.arguments import DISTANCES, RESERVED, Parameters, settings_of


class Kind:
    """What planning needs to know about a method."""

    step: str
    """The module in `dimred.steps` that fits it."""
    identity: Identity
    types: dict[str, Any]
    defaults: Parameters
    random = False
    linear = False

    def takes(self, name: str) -> bool:
        return name in self.types

    def parameters(self, values: Mapping[str, Any], where: str) -> Parameters:
        """One grid point, checked and in canonical form."""
        raise NotImplementedError

    def parameters_by_default(self) -> Parameters:
        """The defaults that a resolved config writes out. An unset `metric` follows each data set."""
        return {name: value for name, value in self.defaults.items() if name != "metric"}

    def distance(self, parameters: Parameters, of_data: str) -> str:
        """The distance of a run's space: its own `metric`, or else that of its data set."""
        metric = parameters.get("metric")
        return str(metric) if metric in DISTANCES else of_data

    def graph(self, parameters: Parameters) -> GraphRequest | None:
        return None

    def cost(self, parameters: Parameters, n: int, d: int) -> Cost:
        return Cost(megabytes=400 + n / 1000, seconds=1 + n / 1e5)


class Own(Kind):
    step = "reduce"

    def __init__(self, name: str) -> None:
        self.method, self.identity = get_method(name), our_code(MODULES[name], ("dimred.common",))
        self.random, self.linear = self.method.random, self.method.linear
        self.types = {key: value.type for key, value in declared(self.method.settings).items()}
        self.defaults = {key: value.default for key, value in declared(self.method.settings).items()}

    def parameters(self, values: Mapping[str, Any], where: str) -> Parameters:
        distance = {"metric": values["metric"]} if values.get("metric") in DISTANCES else {}
        return applicable(settings_of(self.method, dict(values), where)) | distance

    def graph(self, parameters: Parameters) -> GraphRequest | None:
        return self.method.graph(self.method.settings(**parameters)) if self.method.graph else None

    def cost(self, parameters: Parameters, n: int, d: int) -> Cost:
        settings = self.method.settings(**parameters)
        try:
            self.method.check(settings, n, d)
        except Impossible:
            return Cost(0, 0)
        return self.method.cost(settings, n, d)


@dataclass(frozen=True)
class Dimension:
    k: int = parameter(2, "The output dimension, passed as `n_components`.", at_least=1)


class Outside(Kind):
    """A scikit-learn-style transformer."""

    step = "outside"

    def __init__(self, path: str, where: str) -> None:
        self.identity = users_code(path, where)
        # Remembered, so that Snakemake need not import the library each time it parses the Snakefile.
        arguments, defaults, self._open_ended = remembered(
            ["signature", path, self.identity.key], lambda: _signature(path, where)
        )
        self.random = "random_state" in arguments
        keys = {name: f"{name}_" if name in RESERVED else name for name in arguments}
        keys = {name: "k" if name == "n_components" else key for name, key in keys.items()}
        self.types = {key: Any for name, key in keys.items() if name != "random_state"}
        self.defaults = {keys[name]: value for name, value in defaults.items() if keys[name] in self.types}
        if "k" in self.types:
            self.defaults["k"] = 2

    def takes(self, name: str) -> bool:
        is_seed = self.random and name == "random_state"
        return (
            name in self.types or (name == "k" and "k_" in self.types) or (self._open_ended and not is_seed)
        )

    def parameters(self, values: Mapping[str, Any], where: str) -> Parameters:
        """Without the values that equal their defaults, so that writing one out makes no other run."""
        for name in (name for name, value in values.items() if _has_other_keys(value)):
            raise UserError(f"{where}.{name}: the keys of a mapping must be text. Quote them.")
        given = {name: _number(value) for name, value in values.items()}
        if "k" in given and "k" not in self.types and "k_" in self.types:  # its only k is its own
            given["k_"] = given.pop("k")
        rest = {
            name: given[name] for name in sorted(given) if name != "k" and not self._is_default(name, given)
        }
        if "k" not in {**self.defaults, **given}:
            return rest
        return applicable(resolve(Dimension, {"k": given.get("k", 2)}, where)) | rest

    def parameters_by_default(self) -> Parameters:
        return {"k": 2} if "k" in self.defaults else {}

    def _is_default(self, name: str, given: Parameters) -> bool:
        # A `metric` is kept, because without one a run follows its data set.
        if name == "metric" or name not in self.defaults:
            return False
        value, default = given[name], self.defaults[name]
        return value == default and isinstance(value, bool) == isinstance(default, bool)

    def distance(self, parameters: Parameters, of_data: str) -> str:
        """With `metric: precomputed` it is handed the distances in its data set's space."""
        return of_data if parameters.get("metric") == "precomputed" else super().distance(parameters, of_data)

    def cost(self, parameters: Parameters, n: int, d: int) -> Cost:
        """A guess: most transformers copy the data, and many hold a few n x n matrices while they can."""
        pairs = min(n, 20_000) ** 2
        return Cost(megabytes=300 + (24 * n * d + 32 * pairs) / 1e6, seconds=3 + n / 200 + pairs / 1e6)


def _signature(path: str, where: str) -> tuple[list[str], Parameters, bool]:
    """The names of the arguments, the defaults that a config can spell, and whether it takes `**kwargs`."""
    try:
        transformer = import_object(path)
    except UserError as error:
        raise UserError(f"{where}: {error}") from None
    if not hasattr(transformer, "fit_transform"):
        raise UserError(f"{where}: {path} is not a transformer: it has no fit_transform.")
    arguments = inspect.signature(transformer).parameters.values()
    named = [each for each in arguments if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    plain = (bool, int, float, str, type(None))
    defaults = {each.name: each.default for each in named if type(each.default) in plain}
    return [each.name for each in named], defaults, any(each.kind is each.VAR_KEYWORD for each in arguments)


@dataclass(frozen=True)
class FileSettings:
    file: str = parameter(REQUIRED, "The embedding: a table or array with a row per sample.")


class File(Kind):
    step = "adopt"

    def __init__(self) -> None:
        self.types, self.defaults = {"file": str}, {}
        self.identity = our_code("dimred.preprocessing.imported")

    def parameters(self, values: Mapping[str, Any], where: str) -> Parameters:
        return applicable(resolve(FileSettings, values, where))


def kind_of(method: str, where: str = "method") -> Kind:
    if method in MODULES:
        return Own(method)
    if method == "file":
        return File()
    if "." in method:
        return Outside(method, where)
    raise UserError(f"{where}: unknown method {method!r}. {suggest(method, [*MODULES, 'file'])}")


def _has_other_keys(value: Any) -> bool:
    """Jobs get their parameters as JSON, which would turn such keys into text unnoticed."""
    if isinstance(value, Mapping):
        return not all(isinstance(key, str) for key in value) or _has_other_keys(list(value.values()))
    return isinstance(value, list | tuple) and any(map(_has_other_keys, value))


def _number(value: Any) -> Any:
    """Undo `--config` and YAML 1.1, which hand over 5 and 1e-3 as text."""
    if isinstance(value, str) and value[-1:].isdigit():
        for number in (int, float):
            with suppress(ValueError):
                return number(value)
    return value
