"""Scores that the user wrote, named by import path."""

import inspect
import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from dimred.common.errors import UserError
from dimred.common.imports import import_object
from dimred.numerics.arrays import Array, Data, Matrix, is_sparse


def import_score(path: str) -> Callable[..., Any]:
    function = import_object(path)
    if not callable(function):
        raise UserError(f"{path} is not a function. A score is a function f(X, Y) that returns a number.")
    return function


def custom_score(path: str, X: Data, Y: Matrix, labels: Array | None) -> float | None:
    """None where the score does not apply: it needs labels that the data lacks, or it returns None or NaN."""
    function = import_score(path)
    wants_labels = inspect.signature(function).parameters.get("labels")
    if wants_labels and labels is None and wants_labels.default is wants_labels.empty:
        return None
    keywords = {"labels": labels.copy()} if wants_labels and labels is not None else {}
    np.random.seed(0)  # noqa: NPY002  (a score that samples must give the same value in any batch of runs)
    try:
        value = function(_protected(X), Y.copy(), **keywords)
    except Exception as error:
        raise UserError(f"scores.custom: {path} failed with {type(error).__name__}: {error}") from error
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if value is not None and not isinstance(value, Real):
        raise UserError(f"scores.custom: {path} must return one number, but returned {type(value).__name__}.")
    return float(value) if value is not None and math.isfinite(value) else None


def _protected(X: Data) -> Data:
    """The data is shared by all scores and runs, so a function must not change it."""
    if is_sparse(X):
        return X.copy()
    view = np.asarray(X).view()
    view.flags.writeable = False
    return view
