"""Choose, defend and regenerate an embedding.

Every pipeline job imports this package, so its public names are loaded on first use.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dimred.estimators import PCA, TSNE, UMAP, FastICA, KernelPCA
    from dimred.store.results import load

__all__ = ["PCA", "TSNE", "UMAP", "WORKFLOW", "FastICA", "KernelPCA", "load"]

WORKFLOW = str((Path(__file__).parent / "workflow" / "dimred.smk").resolve())
"""The rules, for a Snakefile's `include:` or `module`."""


def __getattr__(name: str) -> Any:
    if name in ("metrics", "plot"):
        return import_module(f"dimred.{name}")
    if name in __all__:
        return getattr(import_module("dimred.store.results" if name == "load" else "dimred.estimators"), name)
    raise AttributeError(f"module 'dimred' has no attribute {name!r}")
