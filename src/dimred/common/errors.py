"""The two kinds of trouble that are not bugs. Both are shown as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """Something the user can fix. The message says where, what and how."""


class Impossible(UserError):
    """Valid settings that this data cannot meet. In a grid, the run is skipped with this reason."""


def suggest(word: object, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to `word`, or lists the names."""
    names = list(known)
    by_lower = {name.lower(): name for name in names}
    if near := get_close_matches(str(word).lower(), by_lower, n=1):
        return f"Did you mean {by_lower[near[0]]!r}?"
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."


def check_format(found: int, known: int, what: object) -> None:
    if found > known:
        raise UserError(f"{what} was written by a newer dimred. Upgrade dimred to read it.")
