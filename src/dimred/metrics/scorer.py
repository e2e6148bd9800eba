"""All scores of an embedding."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dimred.common.errors import UserError
from dimred.metrics.catalogue import POINT_SCORES
from dimred.metrics.custom import custom_score
from dimred.metrics.density import density_correlation, radius_ranks
from dimred.metrics.labels import (
    batch_mixing,
    class_members,
    nearest_classes,
    overlap,
    silhouettes,
    votes_right,
)
from dimred.metrics.matching import Matching, amari_distance, correlations, match
from dimred.metrics.neighborhoods import CoRanking, co_rank, local_scores, rank_quality, rnx_curve
from dimred.metrics.pairs import measure_pairs, pair_scores, shepard
from dimred.metrics.points import Points, as_points
from dimred.metrics.pointwise import estimate_continuity, estimate_trustworthiness
from dimred.metrics.reference import MIN_ROWS, Reference, build_reference, shrink
from dimred.metrics.sampling import Estimate, draw, mean
from dimred.metrics.settings import ScoreSettings
from dimred.numerics.arrays import Array, Data, Indices, Matrix, Vector
from dimred.numerics.parallel import threads

DECIMALS = 12
"""Scores are rounded, so that a perfect embedding reads 1 and not 0.9999999999999998."""


@dataclass(frozen=True)
class Scores:
    columns: dict[str, float | int | str] = field(default_factory=dict)
    """By column of `metrics.csv`. What does not apply is absent."""
    arrays: dict[str, Array] = field(default_factory=dict)

    def add(self, estimates: dict[str, Estimate], sampled_share: float = 1.0) -> None:
        """Scores that rest on only a share of the rows also get a column with their standard error."""
        for name, (value, error) in estimates.items():
            self.columns[name] = round(value, DECIMALS)
            self.arrays[f"error_{name}"] = np.array(error)
            if sampled_share < 1:
                self.columns[f"{name}_se"] = float(f"{error * np.sqrt(1 - sampled_share):.3g}")


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores embeddings of one data set: `Scorer(X, codes).score(Y)`. Keep it to share the work on X.

    Parameters
    ----------
    X : array or CSR matrix of shape (samples, features)
        The data, or the matrix of its distances if `metric` is "precomputed".
    codes : array of shape (samples,), optional
        Each sample's class, counted from 0, or -1 if it is unknown.
    sources : array of shape (samples, sources), optional
        The true sources.
    metric : str, default "euclidean"
        The distance in X.
    settings : ScoreSettings, optional
        The config's `scores` section.
    stored : Reference, optional
        The `reference` of an earlier scorer with the same data and settings.
    batches : array of shape (samples,), optional
        Each sample's batch, as text or numbers.
    labels : array of shape (samples,), optional
        What the user's own scores get as `labels`. By default, `codes`.
    """

    X: Data
    codes: Indices | None = None
    sources: Matrix | None = None
    metric: str = "euclidean"
    settings: ScoreSettings = field(default_factory=ScoreSettings)
    stored: Reference | None = None
    batches: Array | None = None
    labels: Array | None = None

    @cached_property
    def reference(self) -> Reference:
        with threads():
            return self.stored or build_reference(
                self._data, self.codes, self.settings.n_neighbors, self.settings.sample
            )

    @cached_property
    def _data(self) -> Points:
        return as_points(self.X, self.metric)

    @property
    def _k(self) -> int:
        return shrink(self.settings.n_neighbors[0], self.X.shape[0])

    @cached_property
    def _radius_ranks(self) -> Vector:
        nearest = self.reference.ladder.points[:, : self._k].astype(np.int32)
        return radius_ranks(self._data, self.reference.queries, nearest)

    @cached_property
    def _batch_codes(self) -> Indices | None:
        if self.batches is None:
            return None
        names, codes = np.unique(np.asarray(self.batches).astype(str), return_inverse=True)
        return codes if len(names) > 1 else None

    def score(self, Y: Matrix) -> Scores:
        """Score an embedding.

        Parameters
        ----------
        Y : array of shape (samples, dimensions)

        Returns
        -------
        Scores
            `columns` as in `metrics.csv`, and `arrays` as from `run.score_arrays()`.
        """
        n = self.X.shape[0]
        _check_embedding(Y, n)
        unknown = {name: np.full(n, np.nan, "f4") for name in POINT_SCORES}
        scores = Scores({"score_distance": self.metric}, unknown)
        if n < MIN_ROWS:
            return scores
        with threads():
            self._score_structure(Y, scores)
            if self.sources is not None:
                _score_sources(self.sources, Y, scores)
            labels = self.codes if self.labels is None else self.labels
            for path, name in zip(self.settings.custom, self.settings.custom_scores, strict=True):
                if (value := custom_score(path, self.X, Y, labels)) is not None:
                    scores.columns[name] = value
        return scores

    def score_holdout(
        self,
        Y: Matrix,
        X_new: Data,
        Y_new: Matrix,
        codes_new: Indices | None = None,
        sources_new: Matrix | None = None,
    ) -> Scores:
        """Score the places of held-out rows. Their neighbours are sought among the fitted rows only.

        Parameters
        ----------
        Y : array of shape (samples, dimensions)
            The embedding of the fitted rows.
        X_new, Y_new : arrays with a row for each held-out sample
            Their coordinates in the space of X, and their places in the embedding.
        codes_new : array, optional
            Their classes, numbered as in `codes`. A class that the fitted rows lack gets a higher number.
        sources_new : array, optional
            Their true sources. Components are matched to sources on the fitted rows.

        Returns
        -------
        Scores
            The columns that begin with `holdout_`.
        """
        from dimred.metrics.holdout import placed_neighbors  # it loads numba

        n, held_out, scores = self.X.shape[0], X_new.shape[0], Scores()
        if n < MIN_ROWS or not held_out:
            return scores
        _check_embedding(Y, n)
        _check_embedding(Y_new, held_out)
        queries = draw(held_out, self.settings.sample)
        with threads():
            neighbors, ranks = placed_neighbors(
                self.X, Y, X_new[queries], Y_new[queries], self.metric, self._k
            )
            estimates = {
                "holdout_trustworthiness": mean(rank_quality(ranks, n + 1)),
                "holdout_neighbor_recall": mean((ranks <= self._k).mean(axis=1)),
            }
            if self.codes is not None and codes_new is not None and len(class_members(self.codes)) > 1:
                votes = votes_right(self.codes, codes_new[queries], neighbors, among_voters=False)
                estimates |= {"holdout_knn_accuracy": mean(votes)} if len(votes) else {}
            scores.add(estimates, len(queries) / held_out)
            if self.sources is not None and sources_new is not None and held_out >= MIN_ROWS:
                components = match(correlations(self.sources, Y)).components
                matching = Matching.of(correlations(sources_new, Y_new), components)
                scores.add({"holdout_source_recovery": matching.estimate(held_out)})
        return scores

    def _score_structure(self, Y: Matrix, scores: Scores) -> None:
        reference, embedding, n = self.reference, as_points(Y), len(Y)
        queries = reference.queries
        sizes = {f"_{size}" if i else "": shrink(size, n) for i, size in enumerate(reference.sizes)}
        ranking = co_rank(self._data, embedding, queries, reference.ladder, max(sizes.values()))
        pairs, neighbors = measure_pairs(embedding, queries), ranking.neighbors[:, : self._k]

        estimates = pair_scores(reference.pairs, pairs, len(queries))
        rnx_sizes, rnx, estimates["rnx_auc"] = rnx_curve(ranking, reference.ladder)
        for suffix, k in sizes.items():
            estimates |= {name + suffix: value for name, value in local_scores(ranking, k).items()}
            scores.columns[f"score_neighbors{suffix}"] = k
        if self._radius_ranks.any():
            in_embedding = radius_ranks(embedding, queries, neighbors)
            estimates["density_correlation"] = density_correlation(self._radius_ranks, in_embedding)
        if self.codes is not None:
            estimates |= self._label_scores(self.codes, embedding, ranking, sizes, scores)
        if self._batch_codes is not None:
            estimates["batch_mixing"] = batch_mixing(self._batch_codes, queries, neighbors)
        scores.columns["score_sample"] = len(queries)
        scores.add(estimates, len(queries) / n)
        self._score_points(Y, embedding, ranking, scores)
        scores.arrays.update(
            queries=queries.astype(np.int32),
            neighbors=neighbors,
            rnx_sizes=rnx_sizes,
            rnx=rnx,
            shepard_data=shepard(reference.pairs),
            shepard_embedding=shepard(pairs),
        )

    def _score_points(self, Y: Matrix, embedding: Points, ranking: CoRanking, scores: Scores) -> None:
        """Exactly at the queries, and by estimate at as many other points as is affordable."""
        reference, k = self.reference, self._k
        trustworthiness, continuity = (scores.arrays[name] for name in POINT_SCORES)
        if (rows := reference.covered) is not None and reference.radii is not None:
            trustworthiness[rows] = estimate_trustworthiness(self._data, Y, rows, reference.radii, k)
        if (rows := reference.searched) is not None and reference.neighbors is not None:
            continuity[rows] = estimate_continuity(embedding, rows, reference.neighbors)
        trustworthiness[reference.queries] = rank_quality(ranking.data_ranks[:, :k], len(Y))
        continuity[reference.queries] = rank_quality(ranking.embedding_ranks[:, :k], len(Y))

    def _label_scores(
        self, codes: Indices, embedding: Points, ranking: CoRanking, sizes: dict[str, int], scores: Scores
    ) -> dict[str, Estimate]:
        queries, members = self.reference.queries, class_members(codes)
        if (in_data := self.reference.nearest_classes) is not None:
            in_embedding = nearest_classes(embedding, members)
            assert in_embedding is not None
            scores.columns["class_neighbors"] = round(float(overlap(in_data, in_embedding).mean()), DECIMALS)
        if len(members) < 2:
            return {}
        votes = {
            end: votes_right(codes, codes[queries], ranking.neighbors[:, :k]) for end, k in sizes.items()
        }
        if not len(votes[""]):
            return {}
        silhouette = mean(silhouettes(embedding, codes, queries, len(queries) == len(codes)))
        return {"silhouette": silhouette} | {
            f"knn_accuracy{end}": mean(right) for end, right in votes.items()
        }


def _check_embedding(Y: Matrix, n: int) -> None:
    if Y.ndim != 2 or len(Y) != n or not Y.size or not np.isfinite(Y).all():
        raise UserError(f"The embedding must be finite, with a row for each of the {n:,} samples.")


def _score_sources(S: Matrix, Y: Matrix, scores: Scores) -> None:
    r = correlations(S, Y)
    matching = match(r)
    scores.add({"source_recovery": matching.estimate(len(S))})
    for number, correlation in enumerate(np.abs(matching.correlations).tolist(), start=1):
        scores.columns[f"source_correlation_{number}"] = round(correlation, DECIMALS)
    if (amari := amari_distance(correlations(S, S), r)) is not None:
        scores.columns["amari_distance"] = round(amari, DECIMALS)
    scores.arrays.update(source_components=matching.components, source_correlations=matching.correlations)
