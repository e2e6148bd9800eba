"""What the estimators share: input checks, the translation of parameter names, threads and progress."""

import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from numbers import Integral
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, assert_all_finite, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm.auto import tqdm

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import coerce
from dimred.common.progress import listening
from dimred.methods.base import Fit, Method
from dimred.numerics.arrays import Data, Matrix, is_sparse
from dimred.numerics.parallel import available_cores, sum_blocks, threads

T = TypeVar("T")

FLOATS = [np.float64, np.float32]
CHECKED_VALUES = 2**19  # by a thread at a time
CONFIG_PHRASES = {
    "set subsample for the data set": "use fewer rows",
    "Set subsample for the data set": "Use fewer rows",
    "neighbors = all": "method='exact'",
    "neighbors: nearest": "method='barnes_hut'",
    "The start": "init",
}
"""What the methods' messages say to the author of a config, and the same for a caller."""


class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A `Method` behind scikit-learn's interface. A fit leaves `model_` and `facts_`."""

    _method: ClassVar[Method[Any, Any]]
    _renamed: ClassVar[Mapping[str, str]] = {"k": "n_components"}
    """The estimator's name for each setting that it calls otherwise."""
    random_state: Any
    n_jobs: int | None
    verbose: bool | int

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,) or None, default=None
            Classes, which only a supervised `UMAP` uses.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        """Fit the model, and return the coordinates of the training rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,) or None, default=None
            Classes, which only a supervised `UMAP` uses.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The embedding.
        """
        return self._fit(X, y)

    def transform(self, X: Any) -> Matrix:
        """Place new rows in the fitted embedding.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows or, for a precomputed metric or kernel, its values against the training rows.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            Their coordinates.
        """
        check_is_fitted(self)
        with self._running():
            return self._output(self._transform(self._checked(X, reset=False)))

    def _fit(self, X: Any, y: Any) -> Matrix:
        self.__dict__.pop("model_", None)  # a fit that fails leaves the estimator unfitted
        seed = self._seed()
        with self._running():
            fit = self._run(self._checked(X, reset=True), y, seed)
        self.model_, self.facts_, self._n_features_out = fit.model, dict(fit.facts), fit.embedding.shape[1]
        self._keep(fit)
        return self._output(fit.embedding)

    def _seed(self) -> int:
        state = self.random_state
        if isinstance(state, Integral) and int(state) >= 0:
            return int(state)
        if isinstance(state, np.random.Generator):
            return int(state.integers(2**31))
        if state is None or state is np.random or isinstance(state, np.random.RandomState):
            return int(check_random_state(state).randint(2**31))
        raise UserError(
            f"random_state: expected a whole number from 0, a RandomState or None, got {state!r}."
        )

    def _run(self, X: Data, y: Any, seed: int) -> Fit[Any]:
        return self._method.run(X, self._settings(X), seed)

    def _transform(self, X: Data) -> Matrix:
        return self.model_.transform(X)

    def _settings(self, X: Data) -> dict[str, Any]:
        """The parameters under the method's names."""
        given, settings = self.get_params(), [field.name for field in fields(self._method.settings)]
        names = {setting: self._renamed.get(setting, setting) for setting in settings}
        return {setting: given[name] for setting, name in names.items() if name in given}

    def _keep(self, fit: Fit[Any]) -> None:
        """Set the fitted attributes."""
        raise NotImplementedError

    def _output(self, Y: Matrix) -> Matrix:
        return Y

    def _checked(self, X: Any, reset: bool) -> Data:
        rules = {"accept_sparse": "csr", "dtype": FLOATS, "ensure_min_samples": 2 if reset else 1}
        given, X = X, check_array(X, ensure_all_finite=False, estimator=self, input_name="X", **rules)
        values = X.data if is_sparse(X) else X
        # scikit-learn's own check reads the data on one thread, which can take a sixth of a quick fit.
        rows = 1 + CHECKED_VALUES // (values[:1].size or 1)
        if not np.isfinite(sum_blocks(lambda part: np.vdot(values[part], values[part]), len(values), rows)):
            assert_all_finite(values, estimator_name=type(self).__name__, input_name="X")
        validate_data(self, given, reset=reset, skip_check_array=True)
        if is_sparse(X):
            X = csr_array(X, copy=not X.has_canonical_format)
            X.sum_duplicates()
        return X

    def _translated(self, name: str, words: Mapping[Any, T]) -> T:
        if (value := getattr(self, name)) not in list(words):
            raise UserError(f"{name}: {value!r} is not available. {suggest(value, map(str, words))}")
        return words[value]

    def _arguments(self, name: str) -> dict[str, Any]:
        """A parameter that holds the keyword arguments of a function, or None."""
        if not isinstance(value := getattr(self, name), Mapping | None):
            raise UserError(f"{name}: expected a dictionary or None, got {value!r}.")
        return dict(value or {})

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Sets the threads and the progress bar, and puts errors in the estimator's words."""
        jobs = coerce(int | None, self.n_jobs, "n_jobs")
        count = max(1, available_cores() + 1 + jobs) if jobs and jobs < 0 else jobs
        try:
            with threads(count), _progress_bar(bool(self.verbose)):
                yield
        except UserError as error:
            words = CONFIG_PHRASES | dict(self._renamed)
            pattern = rf"(?<![\w'])({'|'.join(words)})(?![\w'])"  # a quoted word is the user's own
            raise type(error)(re.sub(pattern, lambda found: words[found[0]], str(error))) from None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class InvertibleEstimator(Estimator):
    def inverse_transform(self, X: Any, copy: bool = True) -> Matrix:
        """Map coordinates back to the original space.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_components)
            The coordinates.
        copy : ignored
            The input is never changed.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            The points that have these coordinates.
        """
        check_is_fitted(self)
        Y = check_array(X, dtype=FLOATS)
        if Y.shape[1] != self._n_features_out:
            raise UserError(f"X has {Y.shape[1]} columns, but the fit has {self._n_features_out} components.")
        with self._running():
            return self._inverse(Y)

    def _inverse(self, Y: Matrix) -> Matrix:
        return self.model_.inverse_transform(Y)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the caller's own line."""
    level = 1
    while sys._getframe(level).f_globals["__name__"].startswith(("dimred.", "sklearn.utils.")):
        level += 1
    warnings.warn(message, category, stacklevel=level + 1)


@contextmanager
def _progress_bar(wanted: bool) -> Iterator[None]:
    """One bar that starts again with each stage."""
    if not wanted:
        yield
        return
    with tqdm() as bar:

        def show(stage: str, done: int, total: int) -> None:
            if stage != bar.desc or done < bar.n:
                bar.desc = stage
                bar.reset(total)
            bar.update(done - bar.n)

        with listening(show):
            yield
