"""What `method:` can name: one of our methods, somebody else's transformer, or a file made elsewhere."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dimred.common.errors import Impossible, UserError, suggest
from dimred.common.hashing import code_identity, file_digest, versions
from dimred.common.parameters import REQUIRED, applicable, declared, parameter, resolve
from dimred.config.transformers import inspect_transformer
from dimred.methods import MODULES, get_method
from dimred.methods.base import Cost, GraphRequest
from dimred.preprocessing.settings import DatasetSpec


def data_identity(spec: DatasetSpec) -> dict[str, Any]:
    """A data set's files count by name and content, so that they may move."""
    files = {key: [[path.name, file_digest(path)] for path in paths] for key, paths in spec.files().items()}
    return {"spec": asdict(spec) | files, "libraries": versions(["numpy", "scipy", *spec.libraries()])}


class Kind:
    """What planning needs to know about a method."""

    step: str
    """The module in `dimred.steps` that makes its runs."""
    types: dict[str, Any]
    defaults: dict[str, Any]
    random = False

    def takes(self, name: str) -> bool:
        return name in self.types

    def parameters(self, values: Mapping[str, Any], where: str) -> dict[str, Any]:
        """One grid point, checked and in canonical form."""
        raise NotImplementedError

    def identity(self, parameters: dict[str, Any]) -> Any:
        """What decides a run besides its data, parameters and seed."""
        raise NotImplementedError

    def graph(self, parameters: dict[str, Any]) -> GraphRequest | None:
        return None

    def cost(self, parameters: dict[str, Any], n: int, d: int) -> Cost:
        return Cost(megabytes=200 + n / 2000, seconds=1 + n / 1e5)


class Own(Kind):
    step = "reduce"

    def __init__(self, name: str) -> None:
        self.module, self.method = MODULES[name], get_method(name)
        self.random = self.method.random
        self.types = {key: value.type for key, value in declared(self.method.settings).items()}
        self.defaults = {key: value.default for key, value in declared(self.method.settings).items()}

    def parameters(self, values: Mapping[str, Any], where: str) -> dict[str, Any]:
        return applicable(resolve(self.method.settings, values, where))

    def identity(self, parameters: dict[str, Any]) -> Any:
        return code_identity(self.module)

    def graph(self, parameters: dict[str, Any]) -> GraphRequest | None:
        return self.method.graph(self.method.settings(**parameters)) if self.method.graph else None

    def cost(self, parameters: dict[str, Any], n: int, d: int) -> Cost:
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
    """A scikit-learn-style transformer. Its own `method` argument, if it has one, is written `method_`."""

    step = "outside"

    def __init__(self, path: str, where: str) -> None:
        self.transformer = inspect_transformer(path, where)
        arguments = self.transformer.arguments
        self.random = "random_state" in arguments
        self.defaults = {"k": 2} if "n_components" in arguments else {}
        renamed = {"n_components": "k", "method": "method_"}
        self.types = {renamed.get(name, name): Any for name in arguments if name != "random_state"}

    def takes(self, name: str) -> bool:
        return name in self.types or (
            self.transformer.open_ended and not (self.random and name == "random_state")
        )

    def parameters(self, values: Mapping[str, Any], where: str) -> dict[str, Any]:
        rest = {name: _number(values[name]) for name in sorted(values) if name != "k"}
        if "k" not in {**self.defaults, **values}:
            return rest
        return applicable(resolve(Dimension, {"k": values.get("k", 2)}, where)) | rest

    def identity(self, parameters: dict[str, Any]) -> Any:
        return {"code": self.transformer.code, "libraries": self.transformer.libraries}

    def cost(self, parameters: dict[str, Any], n: int, d: int) -> Cost:
        """A guess: most transformers copy the data, and many hold a few n x n matrices while they can."""
        pairs = min(n, 20_000) ** 2
        return Cost(megabytes=300 + (24 * n * d + 32 * pairs) / 1e6, seconds=3 + n / 200 + pairs / 1e6)


@dataclass(frozen=True)
class FileSettings:
    file: str = parameter(REQUIRED, "The embedding: a table or array with a row per sample.")


class File(Kind):
    step = "adopt"

    def __init__(self) -> None:
        self.types, self.defaults = {"file": str}, {}

    def parameters(self, values: Mapping[str, Any], where: str) -> dict[str, Any]:
        return applicable(resolve(FileSettings, values, where))

    def identity(self, parameters: dict[str, Any]) -> Any:
        return data_identity(DatasetSpec(path=parameters["file"]))

    def cost(self, parameters: dict[str, Any], n: int, d: int) -> Cost:
        return Cost(megabytes=200 + Path(parameters["file"]).stat().st_size / 2e5, seconds=1 + n / 1e5)


def kind_of(method: str, where: str = "method") -> Kind:
    if method in MODULES:
        return Own(method)
    if method == "file":
        return File()
    if "." in method:
        return Outside(method, where)
    raise UserError(f"{where}: unknown method {method!r}. {suggest(method, [*MODULES, 'file'])}")


def _number(value: Any) -> Any:
    """Undo `--config` and YAML 1.1, which hand over 5 and 1e-3 as text."""
    if isinstance(value, str) and value[-1:].isdigit():
        for number in (int, float):
            with suppress(ValueError):
                return number(value)
    return value
