"""t-SNE and UMAP, neighbour search included."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.case import OURS, Bar, Case, Output, Program, at_most, at_most_times, not_below
from benchmarks.data import clusters, fashion, landsat, letters, mnist, rows
from dimred.numerics.arrays import Indices, Matrix
from dimred.numerics.parallel import available_cores

SEARCH = "ivf"
"""manifolds-rs's fastest neighbour search. It takes under half of its default's time, at a recall of 0.99."""


def _queries(n: int) -> Indices:
    return np.random.default_rng(0).permutation(n)[: 20_000 if n < 300_000 else 2000]


def _judge(X: Matrix, with_kl: bool = False) -> Callable[[Output], dict[str, float]]:
    from benchmarks.quality import judge_maps

    return judge_maps(X, _queries(len(X)), with_kl)


def ours(X: Matrix, name: str, k: int = 2) -> Output:
    """As the pipeline runs it: the graph, then the map."""
    from dimred.methods import get_method
    from dimred.methods.graph import build_graph

    method = get_method(name)
    settings = method.settings(k=k)
    assert method.graph
    graph = build_graph(X, method.graph(settings))
    embedding = method.run(X, settings, 0, graph).embedding
    return {"embedding": embedding, "neighbors": graph.indices[_queries(X.shape[0])]}


def manifolds_tsne(X: Matrix) -> Output:
    from manifolds_rs import TSNE

    return {"embedding": TSNE(approx="fft_3k", n_epochs=750, ann=SEARCH).fit_transform(X)}


def intelex_tsne(X: Matrix) -> Output:
    from sklearnex.manifold import TSNE

    return {"embedding": TSNE(n_jobs=-1, random_state=0).fit_transform(X)}


def h2pack_tsne(X: Matrix) -> Output:
    """With the search that it recommends for large data, and the 750 steps of the other libraries."""
    from tsne_h2pack import TSNE

    model = TSNE(max_iter=750, knn_method="faiss", n_jobs=available_cores(), random_state=0)
    return {"embedding": model.fit_transform(X)}


def open_tsne(X: Matrix) -> Output:
    from openTSNE import TSNE

    return {"embedding": np.asarray(TSNE(n_jobs=-1, random_state=0).fit(X))}


def sklearn_tsne_3d(X: Matrix) -> Output:
    from sklearn.manifold import TSNE

    return {"embedding": TSNE(3, n_jobs=-1, random_state=0).fit_transform(X)}


def manifolds_umap(X: Matrix) -> Output:
    """With umap-learn's min_dist and epochs, which are also ours."""
    from manifolds_rs import UMAP

    epochs = 500 if len(X) <= 10_000 else 200
    return {"embedding": UMAP(min_dist=0.1, n_epochs=epochs, ann=SEARCH).fit_transform(X)}


def umapers_umap(X: Matrix) -> Output:
    from umapers import Umap

    return {"embedding": Umap().fit_transform(X)}


def umap_learn(X: Matrix) -> Output:
    """Its default layout, and unseeded, since a seed confines it to one thread."""
    from umap import UMAP

    return {"embedding": UMAP(compatibility_layout=True).fit_transform(X)}


TSNE_2D = (
    Program(OURS, partial(ours, name="tsne")),
    Program("manifolds-rs", manifolds_tsne, warm_up=200),
    Program("scikit-learn-intelex", intelex_tsne, warm_up=200),
    Program("tsne-h2pack", h2pack_tsne, warm_up=200),
    Program("openTSNE", open_tsne, warm_up=100, compared=False),
)
TSNE_3D = (
    Program(OURS, partial(ours, name="tsne", k=3)),
    Program("scikit-learn", sklearn_tsne_3d, warm_up=100),
)
UMAP = (
    Program(OURS, partial(ours, name="umap")),
    Program("manifolds-rs", manifolds_umap, warm_up=200),
    Program("umapers", umapers_umap, warm_up=200),
    Program("umap-learn", umap_learn, warm_up=4096, compared=False),  # fewer rows leave its search uncompiled
)
SEARCH_HOLDS = Bar("search recall ≥ 0.95", lambda results: results[OURS]["search recall"] >= 0.95)
DATA = {
    "2k": ("2,000 Fashion-MNIST", rows(2000, fashion)),
    "10k": ("10,000 Fashion-MNIST", rows(10_000, fashion)),
    "70k": ("70,000 Fashion-MNIST", rows(70_000, fashion)),
    "1m": ("1,000,000 Fashion-MNIST variants", rows(1_000_000, fashion)),
    "mnist": ("5,000 MNIST", rows(5000, mnist)),
    "letters": ("18,668 letters (held out)", rows(18_668, letters)),
    "landsat": ("6,435 Landsat patches (held out)", rows(6435, landsat)),
    "clusters": ("30,000 in Gaussian clusters", rows(30_000, clusters)),
}


def _case(name: str, title: str, key: str, programs: tuple[Program, ...], **more: Any) -> Case:
    label, data = DATA[key]
    more = {"judge": _judge, "compiles": key == "10k", **more, "bars": (*more["bars"], SEARCH_HOLDS)}
    return Case(f"{name}-{key}", f"{title}, {label}", data, programs, **more)


def _tsne(key: str, speedup: float = 3) -> Case:
    bars = (at_most_times("KL", 1.02, "openTSNE"), not_below("recall", "openTSNE", 0.005))
    judge = partial(_judge, with_kl=True)
    return _case("tsne", "t-SNE", key, TSNE_2D, speedup=speedup, judge=judge, bars=bars)


def _umap(key: str, speedup: float = 2.5) -> Case:
    bars = (not_below("recall", "umap-learn", 0.005), not_below("distance correlation", "umap-learn"))
    return _case("umap", "UMAP", key, UMAP, speedup=speedup, bars=bars)


def _million(name: str, title: str, other: Program) -> Case:
    programs = (Program(OURS, partial(ours, name=name), warm_up=70_000), other)
    return _case(name, title, "1m", programs, speedup=3, bars=(at_most("megabytes", 4000),), huge=True)


CASES = [
    *(_tsne("2k"), _tsne("10k"), _tsne("70k", 10)),
    *map(_tsne, ("mnist", "letters", "landsat", "clusters")),
    _case(
        "tsne3d", "t-SNE 3-D", "10k", TSNE_3D, speedup=5, bars=(not_below("recall", "scikit-learn", 0.005),)
    ),
    _case("tsne3d", "t-SNE 3-D", "70k", TSNE_3D[:1], bars=(at_most("megabytes", 2000),)),
    *(_umap("10k"), _umap("70k", 12)),
    *map(_umap, ("mnist", "letters", "landsat", "clusters")),
    _million("tsne", "t-SNE", TSNE_2D[1]),
    _million("umap", "UMAP", UMAP[1]),
]
