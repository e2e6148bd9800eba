"""Libraries that only some formats need."""

from collections.abc import Iterator
from contextlib import contextmanager

from dimred.common.errors import UserError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise UserError(
            f"this format needs {error.name}. Install dimred with its `{extra}` extra: "
            f"pip install '.[{extra}]' in dimred's folder."
        ) from None
