"""What the estimators share: input checks, the translation of parameter names, threads and progress."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm.auto import tqdm

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import coerce
from dimred.common.progress import listening
from dimred.methods.base import Fit, Method
from dimred.numerics.arrays import Data, Matrix, is_sparse
from dimred.numerics.parallel import available_cores, threads

FLOATS = [np.float64, np.float32]


class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A `Method` behind scikit-learn's interface. A fit leaves `model_` and `facts_`."""

    _method: ClassVar[Method[Any, Any]]
    _renamed: ClassVar[Mapping[str, str]] = {"k": "n_components"}
    """The estimator's name for each setting that it calls otherwise."""
    random_state: Any
    n_jobs: int | None
    verbose: bool | int

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        return self._fit(X)

    def transform(self, X: Any) -> Matrix:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        with self._running():
            return self._output(self.model_.transform(X))

    def _fit(self, X: Any) -> Matrix:
        X = self._checked(X, reset=True)
        settings, state = self._settings(X), self.random_state
        seed = int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31))
        try:
            with self._running():
                fit = self._method.run(X, settings, seed)
        except UserError as error:
            message = re.sub(r"\w+", lambda word: self._renamed.get(word[0], word[0]), str(error))
            raise type(error)(message) from None
        self.model_, self.facts_, self._n_features_out = fit.model, dict(fit.facts), fit.embedding.shape[1]
        self._keep(fit)
        return self._output(fit.embedding)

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
        X = validate_data(
            self, X, accept_sparse="csr", dtype=FLOATS, reset=reset, ensure_min_samples=2 if reset else 1
        )
        if is_sparse(X):
            X = csr_array(X, copy=not X.has_canonical_format)
            X.sum_duplicates()
        return X

    def _translated(self, name: str, words: Mapping[str, str]) -> str:
        if (value := getattr(self, name)) not in words:
            raise UserError(f"{name}: {value!r} is not available. {suggest(value, words)}")
        return words[value]

    @contextmanager
    def _running(self) -> Iterator[None]:
        jobs = coerce(int | None, self.n_jobs, "n_jobs")
        count = max(1, available_cores() + 1 + jobs) if jobs and jobs < 0 else jobs
        with threads(count), _progress_bar(bool(self.verbose)):
            yield

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class InvertibleEstimator(Estimator):
    def inverse_transform(self, X: Any) -> Matrix:
        """The points of the original space that have these coordinates."""
        check_is_fitted(self)
        Y = check_array(X, dtype=FLOATS)
        if Y.shape[1] != self._n_features_out:
            raise UserError(f"X has {Y.shape[1]} columns, but the fit has {self._n_features_out} components.")
        with self._running():
            return self._inverse(Y)

    def _inverse(self, Y: Matrix) -> Matrix:
        return self.model_.inverse_transform(Y)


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
