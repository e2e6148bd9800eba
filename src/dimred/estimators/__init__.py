"""The methods as scikit-learn estimators, under the names that scikit-learn and umap-learn use."""

from dimred.estimators.decomposition import PCA, FastICA, KernelPCA
from dimred.estimators.manifold import TSNE, UMAP

__all__ = ["PCA", "TSNE", "UMAP", "FastICA", "KernelPCA"]
