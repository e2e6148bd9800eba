"""A Gaussian random projection: the baseline that the scores of a real method have to beat."""

from dataclasses import dataclass

import numpy as np

from dimred.common.parameters import parameter
from dimred.methods.base import Cost, Fit, Method
from dimred.methods.linalg.rows import column_means, project
from dimred.numerics.arrays import Data, Matrix, Vector


@dataclass(frozen=True)
class Settings:
    k: int = parameter(2, "Number of random directions.", at_least=1, at_most=10_000)


@dataclass(frozen=True)
class Model:
    mean: Vector
    components: Matrix
    """Entries of variance 1/k, so that squared distances are kept on average."""

    def transform(self, X: Data) -> Matrix:
        return project(X, self.mean, self.components)


def fit(X: Data, settings: Settings, seed: int) -> Fit[Model]:
    components = np.random.default_rng(seed).normal(0, settings.k**-0.5, (settings.k, X.shape[1]))
    model = Model(column_means(X), components)
    return Fit(model.transform(X), model)


def cost(settings: Settings, n: int, d: int) -> Cost:
    return Cost(megabytes=10 + 8e-6 * settings.k * (n + 2 * d), seconds=n * d * (2e-9 + 5e-11 * settings.k))


METHOD = Method(
    title="Random projection", settings=Settings, model=Model, fit=fit, cost=cost, random=True, linear=True
)
