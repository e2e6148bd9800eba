"""Names and phrases for messages, tables and paths."""

import re
import unicodedata
from collections.abc import Container, Iterable


def slug(text: str, length: int = 60) -> str:
    """A readable stand-in for `text` that is safe in a path and a shell. Different texts may share one."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"(?:[^\w.-]|\.{2,})+", "_", plain)[:length].strip("._-") or "x"


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`, ... that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def stems(names: Iterable[str]) -> dict[str, str]:
    """A slug for each name, distinct also where the file system ignores case."""
    found, taken = {}, set[str]()
    for name in names:
        taken.add(lowered := free_name(slug(name).lower(), taken))
        found[name] = slug(name) + lowered[len(slug(name)) :]
    return found


def listing(names: Iterable[object], limit: int = 8) -> str:
    """The first few names, for a message."""
    names = list(names)
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + more


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def natural_order(text: str) -> tuple[str, str]:
    """A sort key under which "c2" comes before "c10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text), text
