"""The methods: arrays in, arrays and a fitted model out. Each module defines `METHOD`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dimred.methods.base import Method

MODULES = {
    "pca": "dimred.methods.pca",
    "kernel_pca": "dimred.methods.kernel_pca",
    "pcoa": "dimred.methods.pcoa",
    "ica": "dimred.methods.ica",
    "tsne": "dimred.methods.tsne",
    "umap": "dimred.methods.umap",
    "random_projection": "dimred.methods.random_projection",
}


def get_method(name: str) -> "Method[Any, Any]":
    return import_module(MODULES[name]).METHOD
