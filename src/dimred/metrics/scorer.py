"""All scores of an embedding."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dimred.common.errors import UserError
from dimred.metrics.catalogue import POINT_SCORES
from dimred.metrics.labels import class_members, nearest_classes, overlap, silhouettes, votes_right
from dimred.metrics.neighborhoods import CoRanking, co_rank, local_scores, rank_quality, rnx_curve
from dimred.metrics.pairs import measure_pairs, pair_scores, shepard
from dimred.metrics.points import Points, as_points
from dimred.metrics.pointwise import estimate_continuity, estimate_trustworthiness
from dimred.metrics.reference import MIN_ROWS, Reference, build_reference, shrink
from dimred.metrics.sampling import Estimate, mean
from dimred.metrics.settings import ScoreSettings
from dimred.metrics.sources import amari_distance, correlations, match
from dimred.numerics.arrays import Array, Data, Indices, Matrix
from dimred.numerics.parallel import threads

DECIMALS = 12
"""Scores are rounded, so that a perfect embedding reads 1 and not 0.9999999999999998."""


@dataclass(frozen=True)
class Scores:
    columns: dict[str, float | int | str] = field(default_factory=dict)
    """By column of `metrics.csv`. What does not apply is absent."""
    arrays: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores embeddings of one data set: `Scorer(X, codes).score(Y)`. Keep it to share the work on X."""

    X: Data
    codes: Indices | None = None
    """Per sample its class, counted from 0, or -1."""
    sources: Matrix | None = None
    metric: str = "euclidean"
    settings: ScoreSettings = field(default_factory=ScoreSettings)
    stored: Reference | None = None
    """The `reference` of an earlier scorer with the same data and settings."""

    @cached_property
    def reference(self) -> Reference:
        with threads():
            return self.stored or build_reference(
                self._data, self.codes, self.settings.n_neighbors, self.settings.sample
            )

    @cached_property
    def _data(self) -> Points:
        return as_points(self.X, self.metric)

    def score(self, Y: Matrix) -> Scores:
        n = self.X.shape[0]
        if Y.ndim != 2 or len(Y) != n or not Y.size or not np.isfinite(Y).all():
            raise UserError(f"The embedding must be finite, with a row for each of the {n:,} samples.")
        scores = Scores(
            {"score_distance": self.metric}, {name: np.full(n, np.nan, "f4") for name in POINT_SCORES}
        )
        if n >= MIN_ROWS:
            with threads():
                self._score_structure(Y, scores)
                if self.sources is not None:
                    _score_sources(self.sources, Y, scores)
        return scores

    def _score_structure(self, Y: Matrix, scores: Scores) -> None:
        reference, embedding, n = self.reference, as_points(Y), len(Y)
        queries, exact = reference.queries, len(reference.queries) == n
        sizes = {f"_{size}" if i else "": shrink(size, n) for i, size in enumerate(reference.sizes)}
        ranking = co_rank(self._data, embedding, queries, reference.ladder, max(sizes.values()))
        pairs = measure_pairs(embedding, queries)

        estimates = pair_scores(reference.pairs, pairs, len(queries))
        rnx_sizes, rnx, estimates["rnx_auc"] = rnx_curve(ranking, reference.ladder)
        for suffix, k in sizes.items():
            estimates |= {name + suffix: value for name, value in local_scores(ranking, k).items()}
            scores.columns[f"score_neighbors{suffix}"] = k
        if self.codes is not None:
            estimates |= self._label_scores(self.codes, embedding, ranking, sizes, scores)
        scores.columns["score_sample"] = len(queries)
        for name, (value, error) in estimates.items():
            scores.columns[name] = round(value, DECIMALS)
            scores.arrays[f"error_{name}"] = np.array(error)
            if not exact:
                scores.columns[f"{name}_se"] = float(f"{error * np.sqrt(1 - len(queries) / n):.3g}")

        local, k = scores.arrays["local_trustworthiness"], sizes[""]
        if reference.covered is not None and reference.radii is not None:
            local[reference.covered] = estimate_trustworthiness(
                self._data, Y, reference.covered, reference.radii, k
            )
        local[queries] = rank_quality(ranking.data_ranks[:, :k], n)
        local = scores.arrays["local_continuity"]
        if reference.searched is not None and reference.neighbors is not None:
            local[reference.searched] = estimate_continuity(
                embedding, reference.searched, reference.neighbors
            )
        local[queries] = rank_quality(ranking.embedding_ranks[:, :k], n)
        scores.arrays.update(
            queries=queries.astype(np.int32),
            neighbors=ranking.neighbors[:, :k],
            rnx_sizes=rnx_sizes,
            rnx=rnx,
            shepard_data=shepard(reference.pairs),
            shepard_embedding=shepard(pairs),
        )

    def _label_scores(
        self, codes: Indices, embedding: Points, ranking: CoRanking, sizes: dict[str, int], scores: Scores
    ) -> dict[str, Estimate]:
        queries, members = self.reference.queries, class_members(codes)
        if (in_data := self.reference.nearest_classes) is not None:
            in_embedding = nearest_classes(embedding, members)
            assert in_embedding is not None
            scores.columns["class_neighbors"] = round(float(overlap(in_data, in_embedding).mean()), DECIMALS)
        if len(members) < 2 or max(map(len, members)) < 2 or codes[queries].max() < 0:
            return {}
        return {"silhouette": mean(silhouettes(embedding, codes, queries, len(queries) == len(codes)))} | {
            f"knn_accuracy{suffix}": mean(votes_right(codes, queries, ranking.neighbors[:, :k]))
            for suffix, k in sizes.items()
        }


def _score_sources(S: Matrix, Y: Matrix, scores: Scores) -> None:
    r = correlations(S, Y)
    matching = match(r)
    scores.columns["source_recovery"] = round(matching.recovery, DECIMALS)
    scores.arrays["error_source_recovery"] = np.mean(1 - matching.correlations**2) / np.sqrt(len(S))
    for number, correlation in enumerate(np.abs(matching.correlations).tolist(), start=1):
        scores.columns[f"source_correlation_{number}"] = round(correlation, DECIMALS)
    if (amari := amari_distance(correlations(S, S), r)) is not None:
        scores.columns["amari_distance"] = round(amari, DECIMALS)
    scores.arrays.update(source_components=matching.components, source_correlations=matching.correlations)
