"""What each score column means, for tables, axes and the report."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Score:
    title: str
    direction: Literal["higher", "lower"]
    """Which is better."""
    range: tuple[float, float | None]
    meaning: str
    needs: Literal["label", "sources", "method"] | None = None
    """`method` marks what only some methods report, which cannot be compared between methods."""
    sized: bool = False
    """Whether each further neighbourhood size adds a column, such as `trustworthiness_50`."""

    @property
    def sign(self) -> int:
        return 1 if self.direction == "higher" else -1


SCORES = {
    "explained_variance": Score(
        "Explained variance", "higher", (0, 1), "Share of the variance that the components keep.", "method"
    ),
    "trustworthiness": Score(
        "Trustworthiness", "higher", (0, 1), "Points close in the map are close in the data.", sized=True
    ),
    "continuity": Score(
        "Continuity", "higher", (0, 1), "Points close in the data are close in the map.", sized=True
    ),
    "neighbor_recall": Score(
        "Neighbour recall", "higher", (0, 1), "Share of nearest neighbours that the map keeps.", sized=True
    ),
    "rnx_auc": Score(
        "Area under R_NX", "higher", (-1, 1), "Neighbours kept beyond chance, over all neighbourhood sizes."
    ),
    "distance_correlation": Score(
        "Distance correlation", "higher", (-1, 1), "Spearman correlation of distances in data and map."
    ),
    "stress": Score("Stress", "lower", (0, 1), "Relative error of the map's distances at their best scale."),
    "class_neighbors": Score(
        "Class neighbours", "higher", (0, 1), "Share of nearest class means that the map keeps.", "label"
    ),
    "knn_accuracy": Score(
        "Neighbour accuracy",
        "higher",
        (0, 1),
        "Share of points whose neighbours in the map vote for their label.",
        "label",
        sized=True,
    ),
    "silhouette": Score(
        "Silhouette", "higher", (-1, 1), "How compact and far apart the classes lie in the map.", "label"
    ),
    "source_recovery": Score(
        "Source recovery", "higher", (0, 1), "Mean absolute correlation with the true sources.", "sources"
    ),
    "amari_distance": Score(
        "Amari distance", "lower", (0, 1), "How much the components still mix the true sources.", "sources"
    ),
    "reconstruction_error": Score(
        "Reconstruction error", "lower", (0, None), "What is lost in mapping back to the data.", "method"
    ),
    "kl": Score("KL divergence", "lower", (0, None), "What t-SNE minimises, after its last step.", "method"),
    "converged": Score("Converged", "higher", (0, 1), "Whether the iteration met its tolerance.", "method"),
}


def find_score(column: str) -> Score | None:
    """The score in a column, also in one for a further neighbourhood size."""
    name, _, size = column.rpartition("_")
    if size.isdecimal() and name in SCORES and SCORES[name].sized:
        return replace(SCORES[name], title=f"{SCORES[name].title} at {size} neighbours")
    return SCORES.get(column)


def score_columns(columns: Iterable[str]) -> list[str]:
    """Those of `columns` that hold scores, in the table's order."""
    names = list(SCORES)

    def place(column: str) -> tuple[int, int]:
        name, size = (column, "0") if column in SCORES else column.rsplit("_", 1)
        return names.index(name), int(size)

    return sorted(filter(find_score, set(columns)), key=place)
