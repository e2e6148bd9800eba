"""Find out about somebody else's transformer, without importing it every time Snakemake parses."""

import inspect
from dataclasses import asdict, dataclass
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path

from dimred.errors import UserError
from dimred.experiment.identity import file_digest, key_of, remembered, versions
from dimred.methods.outside import import_transformer, search_working_directory


@dataclass(frozen=True)
class Transformer:
    arguments: list[str]
    open_ended: bool
    """Whether it takes `**kwargs`."""
    libraries: dict[str, str | None]
    code: str
    """A digest of its source, unless it is an installed release, which the version stands for."""


def inspect_transformer(path: str, where: str) -> Transformer:
    package = path.partition(".")[0]
    search_working_directory()
    spec = find_spec(package) if package.isidentifier() else None
    if spec is None:
        raise UserError(f"{where}: there is no package {package!r} to import {path} from. Install it.")
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    sources = [
        source
        for place in places
        if not {"site-packages", "dist-packages"} & set(place.parts)
        for source in (sorted(place.rglob("*.py")) if place.is_dir() else [place])
    ]
    code = key_of([file_digest(source) for source in sources])

    def look() -> dict[str, object]:
        try:
            arguments = inspect.signature(import_transformer(path)).parameters.values()
        except UserError as error:
            raise UserError(f"{where}: {error}") from None
        named = [each.name for each in arguments if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        open_ended = any(each.kind is each.VAR_KEYWORD for each in arguments)
        numeric = ["numpy", "scipy", "scikit-learn", "numba"]
        libraries = versions([*packages_distributions().get(package, []), *numeric])
        return asdict(Transformer(named, open_ended, libraries, code))

    def is_current(known: dict[str, object]) -> bool:
        return isinstance(libraries := known["libraries"], dict) and libraries == versions(libraries)

    return Transformer(**remembered([path, code, list(map(str, places))], look, is_current))
