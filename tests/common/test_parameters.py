from dataclasses import dataclass
from typing import Literal

import numpy as np
import pytest

from dimred.common.errors import UserError
from dimred.common.parameters import REQUIRED, coerce, parameter, resolve


@dataclass(frozen=True)
class Part:
    size: int | Literal["auto"] = parameter(REQUIRED, "How large.", at_least=1)
    rates: tuple[float, ...] | None = parameter(None, "How fast.", above=0)

    def __post_init__(self):
        if self.rates and self.size == "auto":
            raise UserError("rates need a size.")


@dataclass(frozen=True)
class Whole:
    parts: dict[str, Part] | None = parameter(None, "The parts.")


@pytest.mark.parametrize(
    ("kind", "given", "read"),
    [
        (int, "1e3", 1000),
        (int, np.int64(2**62 + 1), 2**62 + 1),
        (float, np.float32(2), 2.0),
        (bool | float, "1", 1.0),
        (bool | float, "True", True),
        (int | None, "null", None),
        (str | None, "none", "none"),
        (tuple[str, ...], 2020, ("2020",)),
        (dict[str, str], {1: 2}, {"1": "2"}),
    ],
)
def test_text_and_lone_values_are_read_as_the_declared_type(kind, given, read):
    assert repr(coerce(kind, given, "key")) == repr(read)


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({}, "parts.7.size: this key is required. How large."),
        ({"sise": 1}, "parts.7.sise: unknown key. Did you mean 'size'?"),
        ({"size": True}, "parts.7.size: expected a whole number or auto, got True."),
        ({"size": "atuo"}, "parts.7.size: expected a whole number or auto, got 'atuo'. Did you mean 'auto'?"),
        ({"size": 1, "rates": [1, 0]}, "parts.7.rates: must be above 0, got 0."),
        ({"size": 1, "rates": "nan"}, "parts.7.rates: expected a number, got 'nan'."),
        ({"size": "auto", "rates": 1}, "parts.7: rates need a size."),
        (3, "parts.7: expected keys with values, got 3."),
    ],
)
def test_an_error_names_the_key_and_the_cause(part, message):
    with pytest.raises(UserError) as error:
        resolve(Whole, {"parts": {7: part}})
    assert str(error.value) == message
