"""Harmony, through harmonypy. That is under the GPL, so it is an optional extra."""

import numpy as np

from dimred.common.errors import UserError
from dimred.numerics.arrays import Indices, Matrix
from dimred.numerics.parallel import thread_count


def harmony(scores: Matrix, codes: Indices) -> Matrix:
    """Centred principal components with the batches aligned, at harmonypy's defaults."""
    try:
        from harmonypy import run_harmony
    except ImportError:
        raise UserError(
            f"batch: {len(codes):,} samples are corrected with Harmony, which needs harmonypy. Install "
            "dimred with its `harmony` extra: pip install '.[harmony]' in dimred's folder."
        ) from None
    result = run_harmony(scores, {"batch": codes}, "batch", verbose=False, ncores=thread_count())
    return np.ascontiguousarray(result.Z_corr, scores.dtype)
