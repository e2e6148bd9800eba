"""Flow and mass cytometry: an event per row, a channel per column."""

import warnings
from pathlib import Path

import numpy as np

from dimred.io.raw import Raw, distinct
from dimred.io.readers.extras import needs_extra
from dimred.io.tables.table import Request
from dimred.numerics.arrays import Matrix


def read_fcs(path: Path, request: Request) -> Raw:
    """Linear values, compensated if the file says how. Channels go by marker where one is named."""
    with needs_extra("fcs"):
        import flowio

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        # Many instruments announce one byte too many, and some append further data sets.
        sample = flowio.FlowData(file, ignore_offset_error=True, nextdata_offset=0)
    if len(sample.events or ()) != sample.event_count * sample.channel_count:
        raise ValueError(
            f"its {sample.event_count:,} events of {sample.text['p1b']} bits could not be decoded"
        )
    X, detectors = sample.as_array(), sample.pnn_labels
    markers = (
        marker.strip() or detector for marker, detector in zip(sample.pns_labels, detectors, strict=True)
    )
    raw = Raw(X, distinct(markers), holds="cytometry")
    spillover = sample.text.get("spillover") or sample.text.get("spill")
    if spillover and _compensate(X, detectors, spillover.split(",")):
        return raw.noting("Compensated with the file's spillover matrix.")
    return raw


def _compensate(X: Matrix, detectors: list[str], fields: list[str]) -> bool:
    """The fields are a count, that many detectors, and the matrix row by row."""
    size = int(fields[0])
    names = [name.strip() for name in fields[1 : size + 1]]
    if len(fields) <= size + size**2 or not set(names) <= set(detectors):
        return False  # some instruments leave the matrix out, and programs rename what they have compensated
    matrix = np.array(fields[size + 1 : size + 1 + size**2], float).reshape(size, size)
    if np.array_equal(matrix, np.eye(size)):
        return False
    channels = [detectors.index(name) for name in names]
    X[:, channels] = np.einsum("ij,jk->ik", X[:, channels], np.linalg.inv(matrix))
    return True
