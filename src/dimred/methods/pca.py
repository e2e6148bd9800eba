"""Principal component analysis: the orthogonal axes of greatest variance."""

from dataclasses import dataclass

from dimred.arrays import Data, Matrix, Vector
from dimred.errors import Impossible, UserError
from dimred.methods.base import Cost, Fit, Method
from dimred.methods.linalg.axes import DENSE_SIDE, principal_axes, working_type
from dimred.methods.linalg.rows import combine, project
from dimred.parameters import parameter


@dataclass(frozen=True)
class Settings:
    k: int | float = parameter(
        2, "Number of components or, as a fraction below 1, the share of the variance to keep.", above=0
    )

    def __post_init__(self) -> None:
        if self.k > 1 and self.k % 1:
            raise UserError(f"k must be a whole number or a fraction below 1, got {self.k}.")


@dataclass(frozen=True)
class Model:
    mean: Vector
    components: Matrix
    """The loadings: one orthonormal row per component, with its largest entry positive."""
    variances: Vector

    def transform(self, X: Data) -> Matrix:
        return project(X, self.mean, self.components)

    def inverse_transform(self, Y: Matrix) -> Matrix:
        return combine(Y, self.components, self.mean)


def fit(X: Data, settings: Settings, seed: int) -> Fit[Model]:
    axes = principal_axes(X, settings.k, working_type(X))
    model = Model(axes.mean, axes.directions, axes.variances[: len(axes.directions)])
    explained = min(1.0, float(model.variances.sum() / axes.total))
    facts = {"explained_variance": explained, "reconstruction_error": 1 - explained}
    return Fit(model.transform(X), model, facts, {"variance_ratios": axes.variances / axes.total})


def check(settings: Settings, n: int, d: int) -> None:
    if n < 2:
        raise Impossible(f"Variance needs at least 2 samples, but the data has {n} sample.")
    if settings.k > min(n, d):
        limit = f"{d} feature(s)" if d <= n else f"{n} samples"
        raise Impossible(f"k = {settings.k} is more than the data's {limit}. Use k of at most {min(n, d)}.")


def cost(settings: Settings, n: int, d: int) -> Cost:
    side = min(n, d, DENSE_SIDE)
    k = settings.k if settings.k >= 1 else side
    return Cost(megabytes=8e-6 * (6 * side**2 + 4096 * side + k * (n + 8 * d)), seconds=4e-11 * n * d * side)


METHOD = Method(
    title="PCA",
    settings=Settings,
    model=Model,
    fit=fit,
    cost=cost,
    check=check,
    citation="Pearson, K. (1901). On lines and planes of closest fit to systems of points in space. "
    "Philosophical Magazine 2(11), 559-572.",
)
