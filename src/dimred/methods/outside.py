"""Other people's scikit-learn-style transformers, named by import path."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.numerics.arrays import Data, Matrix, dense


def search_working_directory() -> None:
    """Let a module beside the config be imported, without letting it hide an installed one."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)


def import_transformer(path: str) -> Any:
    search_working_directory()
    module_name, _, name = path.rpartition(".")
    try:
        module = import_module(module_name)
    except ImportError as error:
        raise UserError(f"cannot import {module_name}: {error}.") from None
    if not hasattr(module, name):
        public = [each for each in dir(module) if each[0].isupper()]
        raise UserError(f"{module_name} has no {name!r}. {suggest(name, public)}")
    if not hasattr(getattr(module, name), "fit_transform"):
        raise UserError(f"{path} is not a transformer: it has no fit_transform.")
    return getattr(module, name)


def embed(path: str, X: Data, parameters: dict[str, Any], seed: int | None) -> Matrix:
    renamed = {"k": "n_components", "method_": "method"}
    arguments = {renamed.get(name, name): value for name, value in parameters.items()}
    if seed is not None:
        arguments["random_state"] = seed
    # Some transformers draw from the global generator, whatever their arguments say.
    np.random.seed(seed or 0)  # noqa: NPY002
    # The prepared data is a read-only map, and transformers may work in place.
    return dense(import_transformer(path)(**arguments).fit_transform(X.copy()))
