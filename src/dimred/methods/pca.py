"""Principal component analysis: the orthogonal axes of greatest variance."""

from dataclasses import dataclass

from dimred.common.errors import UserError
from dimred.common.parameters import parameter
from dimred.methods.base import Fit, Method
from dimred.methods.linalg.axes import check_components, principal_axes, principal_cost, working_type
from dimred.methods.linalg.rows import combine, project
from dimred.numerics.arrays import Data, Matrix, Vector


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
    scores = model.transform(X) if axes.scores is None else axes.scores
    return Fit(scores, model, facts, {"variance_ratios": axes.variances / axes.total})


METHOD = Method(
    title="PCA",
    settings=Settings,
    model=Model,
    fit=fit,
    cost=lambda settings, n, d: principal_cost(n, d, settings.k),
    check=lambda settings, n, d: check_components(settings.k, n, d),
    linear=True,
    component_name="PC",
    has_loadings=True,
    citation="Pearson, K. (1901). On lines and planes of closest fit to systems of points in space. "
    "Philosophical Magazine 2(11), 559-572.",
)
