"""What each score column means, for tables, axes and the report."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Score:
    title: str
    meaning: str
    """One sentence for a reader who has never met the score."""
    range: tuple[float | None, float | None] = (0, 1)
    direction: Literal["higher", "lower"] | None = "higher"
    """Which is better. None for a fact that a user's method reports, which therefore ranks nothing."""
    needs: Literal["label", "sources", "batch", "holdout", "method"] | None = None
    """`method` marks what only some methods report, which cannot be compared between methods."""
    sized: bool = False
    """Whether each further neighbourhood size adds a column, such as `trustworthiness_50`."""

    @property
    def sign(self) -> int:
        return -1 if self.direction == "lower" else 1

    @property
    def scale(self) -> str:
        """The range and the direction in words, such as "0 to 1, higher is better"."""
        low, high = self.range
        limits = "" if low is None else f"from {low:g}, " if high is None else f"{low:g} to {high:g}, "
        return f"{limits}{self.direction} is better" if self.direction else "the method's own"


SCORES = {
    "explained_variance": Score(
        "Explained variance", "The share of the data's variance that the components keep.", needs="method"
    ),
    "trustworthiness": Score(
        "Trustworthiness",
        "Whether points that are close in the map are also close in the data. Chance is about 0.5.",
        sized=True,
    ),
    "continuity": Score(
        "Continuity",
        "Whether points that are close in the data are also close in the map. Chance is about 0.5.",
        sized=True,
    ),
    "neighbor_recall": Score(
        "Neighbour recall", "The share of each point's nearest neighbours that the map keeps.", sized=True
    ),
    "rnx_auc": Score(
        "Neighbourhood preservation (R_NX AUC)",
        "The share of neighbours that the map keeps, over all neighbourhood sizes. Chance is 0.",
        (-1, 1),
    ),
    "distance_correlation": Score(
        "Distance correlation",
        "Whether pairs that are farther apart in the data are also farther apart in the map.",
        (-1, 1),
    ),
    "density_correlation": Score(
        "Density correlation",
        "Whether regions that are dense in the data are also dense in the map.",
        (-1, 1),
    ),
    "stress": Score(
        "Stress", "The relative error of the map's distances, at their best scale.", direction="lower"
    ),
    "class_neighbors": Score(
        "Class neighbours", "The share of each class's nearest classes that the map keeps.", needs="label"
    ),
    "knn_accuracy": Score(
        "Neighbour accuracy (kNN)",
        "The share of points that have the same label as most of their neighbours in the map.",
        needs="label",
        sized=True,
    ),
    "silhouette": Score(
        "Silhouette", "How compact and how far apart the classes are in the map.", (-1, 1), needs="label"
    ),
    "batch_mixing": Score(
        "Batch mixing",
        "How often neighbours in the map come from another batch, relative to perfectly mixed batches.",
        needs="batch",
    ),
    "source_recovery": Score(
        "Source recovery", "How closely the components correlate with the true sources.", needs="sources"
    ),
    "amari_distance": Score(
        "Amari distance",
        "How much the components still mix the true sources.",
        direction="lower",
        needs="sources",
    ),
    "holdout_trustworthiness": Score(
        "Held-out trustworthiness",
        "Whether held-out points are placed beside points that are close to them in the data.",
        needs="holdout",
    ),
    "holdout_neighbor_recall": Score(
        "Held-out neighbour recall",
        "The share of a held-out point's nearest neighbours that are also nearest to it in the map.",
        needs="holdout",
    ),
    "holdout_knn_accuracy": Score(
        "Held-out neighbour accuracy (kNN)",
        "The share of held-out points that have the same label as most of their neighbours in the map.",
        needs="holdout",
    ),
    "holdout_source_recovery": Score(
        "Held-out source recovery",
        "How closely the components correlate with the true sources in the held-out rows.",
        needs="holdout",
    ),
    "reconstruction_error": Score(
        "Reconstruction error", "What is lost in mapping back to the data.", (0, None), "lower", "method"
    ),
    "kl": Score("KL divergence", "What t-SNE minimises, after its last step.", (0, None), "lower", "method"),
    "converged": Score("Converged", "Whether the iteration met its tolerance.", needs="method"),
}

POINT_SCORES = {
    "local_trustworthiness": Score(
        "Local trustworthiness", "Low where a point has false neighbours: near in the map, far in the data."
    ),
    "local_continuity": Score(
        "Local continuity", "Low where the map has torn a point away from its neighbours in the data."
    ),
}
"""The arrays of `run.score_arrays()` that have a value for each sample."""


def find_score(column: str) -> Score | None:
    """The built-in score in a column, also in one for a further neighbourhood size."""
    name, _, size = column.rpartition("_")
    if size.isdecimal() and name in SCORES and SCORES[name].sized:
        return replace(SCORES[name], title=f"{SCORES[name].title} at {size} neighbours")
    return SCORES.get(column)


def score_columns(columns: Iterable[str]) -> list[str]:
    """Those of `columns` that hold built-in scores, in the table's order."""
    names = list(SCORES)

    def place(column: str) -> tuple[int, int]:
        name, size = (column, "0") if column in SCORES else column.rsplit("_", 1)
        return names.index(name), int(size)

    return sorted(filter(find_score, set(columns)), key=place)
