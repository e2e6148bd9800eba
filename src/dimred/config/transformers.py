"""Find out about somebody else's transformer, without importing it every time Snakemake parses."""

import inspect
import sys
from dataclasses import asdict, dataclass
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path

from dimred.common.errors import UserError
from dimred.common.hashing import file_digest, imports_in, key_of, remembered, versions
from dimred.methods.outside import import_transformer, search_working_directory


@dataclass(frozen=True)
class Transformer:
    arguments: list[str]
    open_ended: bool
    """Whether it takes `**kwargs`."""
    libraries: dict[str, str | None]
    code: str
    """A digest of the source that is no installed release. For those, their versions stand."""


def inspect_transformer(path: str, where: str) -> Transformer:
    package = path.partition(".")[0]
    search_working_directory()
    if not _places(package):
        raise UserError(f"{where}: there is no package {package!r} to import {path} from. Install it.")
    packages, sources = _reach(package)
    code = key_of([file_digest(source) for source in sources])

    def look() -> dict[str, object]:
        try:
            arguments = inspect.signature(import_transformer(path)).parameters.values()
        except UserError as error:
            raise UserError(f"{where}: {error}") from None
        named = [each.name for each in arguments if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        open_ended = any(each.kind is each.VAR_KEYWORD for each in arguments)
        numeric = ["numpy", "scipy", "scikit-learn", "numba"]
        owners = packages_distributions()
        libraries = versions([*numeric, *(owner for name in packages for owner in owners.get(name, ()))])
        return asdict(Transformer(named, open_ended, libraries, code))

    def is_current(known: dict[str, object]) -> bool:
        return isinstance(libraries := known["libraries"], dict) and libraries == versions(libraries)

    return Transformer(**remembered([path, code, [_places(name) for name in packages]], look, is_current))


def _reach(package: str) -> tuple[list[str], list[Path]]:
    """The packages that the user's own code leads to, and that code's files."""
    packages, sources = [package], []
    for name in packages:
        for place in _places(name):
            if not {"site-packages", "dist-packages"} & set(place.parts):
                own = sorted(place.rglob("*.py")) if place.is_dir() else [place]
                texts = (source.read_text("utf-8", "replace") for source in own)
                imported = {module.partition(".")[0] for text in texts for module in imports_in(text)}
                packages += sorted(imported - {*packages, *sys.stdlib_module_names})
                sources += own
    return packages, sources


def _places(package: str) -> list[Path]:
    spec = find_spec(package) if package.isidentifier() and package != "__main__" else None
    if spec is None:
        return []
    places = map(Path, spec.submodule_search_locations or [str(spec.origin)])
    return list(filter(Path.exists, places))
