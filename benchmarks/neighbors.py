"""The neighbour search alone, building the index included."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.case import OURS, Bar, Case, Output, Program, Results
from benchmarks.data import rows, sentences
from dimred.numerics.arrays import Matrix

K, RECALL = 15, 0.95
FAISS = {
    "faiss, HNSW": ("HNSW16", "efSearch=20"),
    "faiss, IVF with fast scan": ("IVF256,PQ96x4fs,RFlat", "nprobe=32,k_factor_rf=4"),
}
"""The two quickest kinds of index that we found, each with about the least search that reaches the recall."""
TRAINING_ROWS = 10_000  # about the fewest that faiss accepts for 256 cells without a warning


def ours(X: Matrix) -> Output:
    from dimred.methods.base import GraphRequest
    from dimred.methods.graph import build_graph

    return {"neighbors": build_graph(X, GraphRequest(K, "cosine", "auto")).indices}


def faiss_search(X: Matrix, kind: str, parameters: str) -> Output:
    """The rows have unit length, so inner products order them as the cosine does."""
    import faiss

    index = faiss.index_factory(X.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
    index.train(X[:TRAINING_ROWS])
    index.add(X)
    faiss.ParameterSpace().set_index_parameters(index, parameters)
    found = index.search(X, K + 1)[1]
    itself_last = np.argsort(found == np.arange(len(X))[:, None], axis=1, kind="stable")
    return {"neighbors": np.take_along_axis(found, itself_last[:, :K], axis=1)}


def _judge(X: Matrix) -> Callable[[Output], dict[str, float]]:
    from benchmarks.quality import search_recall

    queries = np.arange(0, len(X), 10)
    return lambda output: {"search recall": search_recall(X, queries, output["neighbors"][queries])}


def _all_reach_recall(results: Results) -> bool:
    return all(figures["search recall"] >= RECALL for figures in results.values())


CASES = [
    Case(
        "neighbors-sentences",
        f"{K} neighbours of 50,000 sentence embeddings",
        rows(50_000, sentences),
        (
            Program(OURS, ours),
            *(
                Program(name, partial(faiss_search, kind=kind, parameters=parameters))
                for name, (kind, parameters) in FAISS.items()
            ),
        ),
        speedup=2,
        judge=_judge,
        bars=(Bar(f"search recall ≥ {RECALL} in every program", _all_reach_recall),),
    )
]
