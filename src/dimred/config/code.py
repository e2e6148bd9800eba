"""The identity of code: the source that a module can reach by imports, and the libraries' versions.

Source counts by its syntax tree, so comments, docstrings and formatting change no cache key.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions, requires
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dimred.common.errors import UserError
from dimred.common.hashing import file_digest, key_of, remembered, versions
from dimred.common.imports import import_object, search_working_directory

_PACKAGE = Path(__file__).parents[1]
_REGISTRIES = {"dimred", "dimred.methods"}
"""They only list other modules. Leaving them out means that adding a method refits no other."""
_DISTRIBUTIONS = {"sklearn": ["scikit-learn"], "numba": ["numba", "llvmlite"], "PIL": ["pillow"]}
_NO_EFFECT = {"pydantic", "pydantic_core", "threadpoolctl"}
"""Libraries that check settings or count threads, and so change no result."""
_NUMERIC = ("numpy", "scipy", "scikit-learn", "numba")
"""What an installed package is taken to compute with."""
_ASSETS = {".html", ".j2", ".js", ".css", ".mplstyle"}


@dataclass(frozen=True)
class Identity:
    code: str
    libraries: dict[str, str | None]

    @cached_property
    def key(self) -> str:
        return key_of([self.code, self.libraries])

    def __or__(self, other: "Identity") -> "Identity":
        return Identity(key_of([self.code, other.code]), self.libraries | other.libraries)


@cache
def our_code(module: str, without: tuple[str, ...] = ()) -> Identity:
    """Of a module of dimred. `without` has the beginnings of modules' names that do not affect its result."""
    digests, libraries, waiting, seen = {}, set(), [module], set()
    while waiting:
        name = waiting.pop()
        if name in seen or name.startswith(without):
            continue
        seen.add(name)
        package = name.partition(".")[0]
        if package != "dimred":
            if package not in sys.stdlib_module_names and package not in _NO_EFFECT:
                libraries.update(_DISTRIBUTIONS.get(package, [package]))
        elif name not in _REGISTRIES and (found := _our_module(name)):
            digests[name], imported = found
            waiting += [*imported, name.rpartition(".")[0]]
    return Identity(key_of(digests), versions(libraries))


@cache
def _our_module(name: str) -> tuple[str, list[str]] | None:
    """One module's digest and what it may import. A package counts with its templates and styles."""
    path = _PACKAGE.joinpath(*name.split(".")[1:])
    source, assets = path.with_suffix(".py"), []
    if path.is_dir():
        source = path / "__init__.py"
        assets = sorted(each for each in path.rglob("[!.]*.*") if each.suffix in _ASSETS)
    # Compare the case too: where the file system ignores it, the class `Graph` would pass for graph.py.
    if not name.islower() or not source.is_file():
        return None
    digest, imported = _parsed(source)
    return key_of([digest, *map(file_digest, assets)]), imported


def users_code(path: str, where: str = "") -> Identity:
    """Of an import path in the config. An installed release counts by its version, other code by source."""
    search_working_directory()
    package = path.partition(".")[0]
    if not _places(package, []):
        raise UserError(f"{where}: there is no package {package!r} to import {path} from. Install it.")
    digests, installed, is_whole = _follow_imports(package, [])
    if not is_whole:
        folders = remembered(["path", path, Path.cwd(), digests], lambda: _path_after_import(path))
        digests, installed, _ = _follow_imports(package, folders)

    def owners() -> list[str]:
        known = packages_distributions()
        return [
            *_NUMERIC,
            *_with_requirements(owner for name, _ in installed for owner in known.get(name, ())),
        ]

    names = remembered(["requirements", installed], owners, lambda known: all(versions(known).values()))
    return Identity(key_of(digests), versions(names))


def own_sources(modules: Iterable[str]) -> dict[str, str]:
    """The digest of each of these loaded modules that is the user's own, by its file."""
    found, libraries = {}, {"dimred", *sys.stdlib_module_names}
    for name in modules:
        file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
        is_library = name.partition(".")[0] in libraries or _is_installed(file)
        if not is_library and file.is_file():
            found[str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)] = file
    return {name: _parsed(file)[0] for name, file in sorted(found.items())}


def are_unchanged(sources: Mapping[str, str]) -> bool:
    return all(Path(file).is_file() and _parsed(Path(file))[0] == digest for file, digest in sources.items())


def _is_installed(place: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(place.parts)


def _follow_imports(package: str, folders: list[str]) -> tuple[list[str], list[tuple[str, str]], bool]:
    """The digests of the user's own files, the installed packages, and whether every import was found."""
    packages, digests, installed, is_whole = [package], [], [], True
    for name in packages:
        places = _places(name, folders)
        is_whole &= bool(places)
        for place in places:
            if _is_installed(place):
                installed.append((name, str(place)))
                continue
            for source in sorted([*place.rglob("*.py"), *place.rglob("*.so")]) if place.is_dir() else [place]:
                digest, imported = _parsed(source)
                digests.append(digest)
                found = {module.partition(".")[0] for module in imported}
                packages += sorted(found - {*packages, *sys.stdlib_module_names})
    return digests, installed, is_whole


def _path_after_import(path: str) -> list[str]:
    """A module may extend `sys.path` to reach its helpers."""
    with suppress(UserError):  # it is said where the object is needed
        import_object(path)
    return list(map(str, sys.path))


def _places(package: str, folders: list[str]) -> list[Path]:
    if not package.isidentifier() or package == "__main__":
        return []
    spec = find_spec(package) or PathFinder.find_spec(package, folders)
    places = map(Path, spec.submodule_search_locations or [str(spec.origin)]) if spec else ()
    return list(filter(Path.exists, places))


def _with_requirements(distributions: Iterable[str]) -> list[str]:
    """With the installed distributions that they need in turn, except for extras."""
    names = list(dict.fromkeys(distributions))
    for name in names:
        needed = (
            re.split(r"[^\w.-]", line)[0]
            for line in requires(name) or ()
            if "extra" not in line.partition(";")[2]
        )
        names += [other for other, version in versions(needed).items() if version and other not in names]
    return names


def _parsed(file: Path) -> tuple[str, list[str]]:
    """The digest of a file's syntax tree, and the modules that it may import."""
    source = file.read_bytes()
    content = hashlib.sha256(source).hexdigest()

    def parse() -> tuple[str, list[str]]:
        try:
            tree = ast.parse(source)
        except (SyntaxError, ValueError):  # a compiled module, or a broken one that may never be imported
            return content, []
        return key_of(_outline(tree)), _imports(tree)

    digest, imported = remembered(["syntax tree", content], parse)
    return digest, imported


def _outline(node: Any) -> Any:
    """A syntax tree without its docstrings. Unlike `ast.dump`, it is the same in every Python version."""
    if isinstance(node, list):
        return [_outline(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.AST):
        parts = {name: _outline(part) for name, part in ast.iter_fields(node) if part not in (None, [])}
        return [type(node).__name__, parts]
    return repr(node)


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _imports(tree: ast.AST) -> list[str]:
    """Also those inside functions. In `from a import b`, `a.b` is listed whether or not it is a module."""
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names
