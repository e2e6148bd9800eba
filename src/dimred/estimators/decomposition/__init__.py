"""Replacements for the classes of `sklearn.decomposition`."""

from dimred.estimators.decomposition.ica import FastICA
from dimred.estimators.decomposition.kernel_pca import KernelPCA
from dimred.estimators.decomposition.pca import PCA

__all__ = ["PCA", "FastICA", "KernelPCA"]
