"""PCA, kernel PCA and FastICA, against scikit-learn."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.case import OURS, Case, Output, Program, at_most, at_most_times, not_below
from benchmarks.data import fashion, fashion_pixels, mixture, rows, wide
from benchmarks.data import sources as true_sources
from dimred.numerics.arrays import Matrix, Vector

Judge = Callable[[Output], dict[str, float]]

SKLEARN = "sklearn.decomposition"
GAMMA = 0.004
"""About the median rule's width for this data. Every program is given it."""
RBF = {"n_components": 10, "kernel": "rbf", "gamma": GAMMA}
LANDMARKS = 2000


def estimator(module: str, name: str, dtype: Any = None, **parameters: Any) -> Callable[[Matrix], Output]:
    def run(X: Matrix) -> Output:
        model = getattr(import_module(module), name)(random_state=0, **parameters)
        return {"embedding": model.fit_transform(np.asarray(X, dtype))}

    return run


def nystroem_pca(X: Matrix) -> Output:
    from sklearn.decomposition import PCA
    from sklearn.kernel_approximation import Nystroem

    features = Nystroem(gamma=GAMMA, n_components=min(LANDMARKS, len(X)), random_state=0).fit_transform(X)
    return {"embedding": PCA(10, copy=False, random_state=0).fit_transform(features)}


def _against(eigenvalues: Vector) -> Judge:
    """A component's sum of squares is its eigenvalue."""

    def judge(output: Output) -> dict[str, float]:
        found = np.square(output["embedding"], dtype=float).sum(axis=0)
        return {"eigenvalue error": np.abs(found / eigenvalues[: len(found)] - 1).max()}

    return judge


def judge_pca(X: Matrix) -> Judge:
    C = X - X.mean(axis=0, dtype=float)
    return _against(np.linalg.eigvalsh(C.T @ C if len(C) > C.shape[1] else C @ C.T)[::-1])


def judge_kernel_pca(X: Matrix) -> Judge:
    from scipy.sparse.linalg import eigsh
    from sklearn.metrics.pairwise import rbf_kernel

    K = rbf_kernel(X.astype(float), gamma=GAMMA)
    K -= K.mean(axis=0)
    K -= K.mean(axis=1, keepdims=True)
    return _against(np.sort(eigsh(K, 10, return_eigenvectors=False))[::-1])


def judge_nystroem(X: Matrix) -> Judge:
    """How far the components are from eigenvectors of the exact kernel, K y = λ y, on some of its rows."""
    from sklearn.metrics.pairwise import rbf_kernel

    subset = np.random.default_rng(1).permutation(len(X))[:1000]
    K = rbf_kernel(X[subset].astype(float), X.astype(float), gamma=GAMMA)

    def judge(output: Output) -> dict[str, float]:
        Y = output["embedding"] - output["embedding"].mean(axis=0, dtype=float)
        expected = Y[subset] * np.square(Y).sum(axis=0)
        residual = K @ Y - expected
        return {"residual": np.mean(residual.std(axis=0) / expected.std(axis=0))}

    return judge


def judge_ica(X: Matrix) -> Judge:
    from scipy.optimize import linear_sum_assignment

    S = true_sources(len(X))

    def judge(output: Output) -> dict[str, float]:
        r = np.abs(np.corrcoef(S.T, output["embedding"].T)[:32, 32:])
        return {"recovery": r[linear_sum_assignment(r, maximize=True)].mean()}

    return judge


PCA = (
    Program(OURS, estimator("dimred", "PCA", n_components=50)),
    Program("scikit-learn", estimator(SKLEARN, "PCA", n_components=50)),
)
EXACT = (at_most("eigenvalue error", 1e-5),)

CASES = [
    Case("pca-tall", "PCA, 70,000 × 784", rows(70_000, fashion_pixels), PCA, 1, judge_pca, EXACT),
    Case("pca-wide", "PCA, 500 × 20,000", rows(500, wide), PCA, 5, judge_pca, EXACT),
    Case(
        "kernel-pca-10k",
        "Kernel PCA, 10,000",
        rows(10_000, fashion),
        (
            Program(OURS, estimator("dimred", "KernelPCA", **RBF)),
            *(
                Program(
                    f"scikit-learn, {solver}", estimator(SKLEARN, "KernelPCA", eigen_solver=solver, **RBF)
                )
                for solver in ("arpack", "randomized")
            ),
        ),
        speedup=4,
        judge=judge_kernel_pca,
        bars=(*EXACT, at_most_times("megabytes", 0.5, "scikit-learn, arpack")),
    ),
    Case(
        "kernel-pca-70k",
        "Kernel PCA, 70,000, with 2,000 landmarks",
        rows(70_000, fashion),
        (
            Program(OURS, estimator("dimred", "KernelPCA", landmarks=LANDMARKS, **RBF)),
            Program("scikit-learn", nystroem_pca, warm_up=200),
        ),
        speedup=2,
        judge=judge_nystroem,
        bars=(at_most_times("residual", 1, "scikit-learn"), at_most("megabytes", 2000)),
    ),
    Case(
        "ica",
        "FastICA, 200,000 × 32",
        rows(200_000, mixture),
        (
            Program(OURS, estimator("dimred", "FastICA")),
            Program("scikit-learn", estimator(SKLEARN, "FastICA", whiten_solver="eigh")),
            Program("scikit-learn, float32", estimator(SKLEARN, "FastICA", "f4", whiten_solver="eigh")),
        ),
        speedup=3,
        judge=judge_ica,
        bars=(not_below("recovery", "scikit-learn", 1e-5),),
    ),
]
