"""Replacements for `sklearn.manifold.TSNE` and `umap.UMAP`."""

from dimred.estimators.manifold.tsne import TSNE
from dimred.estimators.manifold.umap import UMAP

__all__ = ["TSNE", "UMAP"]
