"""Users' own code, named in the config by import path."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from dimred.common.errors import UserError, suggest


def search_working_directory() -> None:
    """Let a module beside the config be imported, without letting it hide an installed one."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)


def import_object(path: str) -> Any:
    """The class or function at a path such as `sklearn.manifold.Isomap`."""
    search_working_directory()
    module_name, _, name = path.rpartition(".")
    try:
        module = import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise UserError(f"cannot import {module_name}: {error}.") from None
    if not hasattr(module, name):
        public = [each for each in dir(module) if not each.startswith("_")]
        raise UserError(f"{module_name} has no {name!r}. {suggest(name, public)}")
    return getattr(module, name)
