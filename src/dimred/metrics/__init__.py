"""Scores of an embedding: arrays in, numbers out.

Snakemake imports `dimred.metrics.settings` while it parses, so the public names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dimred.metrics.public import continuity, source_recovery, supported_groups, trustworthiness

__all__ = ["continuity", "source_recovery", "supported_groups", "trustworthiness"]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("dimred.metrics.public"), name)
    raise AttributeError(f"module 'dimred.metrics' has no attribute {name!r}")
