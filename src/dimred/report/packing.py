"""Values and arrays as compressed text, which assets/common/blocks.js reads."""

import json
import zlib
from base64 import b64encode
from typing import Any

import numpy as np

from dimred.numerics.arrays import Array, Vector


def pack(value: Any) -> str:
    """JSON values and one-dimensional arrays, as base64 of deflated bytes.

    The bytes are the JSON, a zero, and the arrays. An array is stored as all its first bytes, then all its
    second bytes and so on, which compresses better.
    """
    planes = bytearray()

    def refer_to(array: Array) -> dict[str, Any]:
        reference = {"$array": [array.dtype.name, len(planes), len(array)]}
        little_endian = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        planes.extend(little_endian.view("u1").reshape(-1, array.itemsize).T.tobytes())
        return reference

    header = json.dumps(value, default=refer_to, separators=(",", ":"), allow_nan=False)
    return b64encode(zlib.compress(header.encode() + b"\0" + planes, level=1)).decode()


def quantize(values: Vector, bits: int, ends: tuple[float, float] | None = None) -> dict[str, Any]:
    """`values` as `low + step * codes`, with 8 or 16 bits a code. The highest code stands for NaN."""
    low, high = ends or (float(values.min()), float(values.max()))
    missing = 2**bits - 1
    step = (high - low) / (missing - 1) or abs(low) * 1e-6 or 1.0
    codes = np.rint((values - low) / step).clip(0, missing - 1)
    codes[np.isnan(codes)] = missing
    return {"low": low, "step": step, "codes": codes.astype(f"uint{bits}")}


def to_json(value: Any) -> str:
    """ASCII JSON that cannot end the `<script>` element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
