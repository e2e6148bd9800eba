"""A report gets mailed, so it names files without the folders of the machine that made it."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import Any

from dimred.store.results import Results

_FOLDERS = r"""(?<![^\s'"`(\[=,:])~?/(?:[^\s/'"]+/)+"""
"""Any absolute path without spaces, such as those in the message of a crash, up to the file's name."""


def folder_remover(results: Results) -> Callable[[str], str]:
    """A function that shortens each absolute path in a text to the file's name."""
    named = [PurePath(text) for text in _texts(results.config) if text.startswith(("/", "~/"))]
    folders = {str(folder) for folder in (Path.cwd(), results.root.absolute(), *(p.parent for p in named))}
    known = [rf"(?<![\w/]){re.escape(folder)}/" for folder in sorted(folders - {"/"}, key=len, reverse=True)]
    pattern = re.compile("|".join([*known, _FOLDERS]))
    return lambda text: pattern.sub("", text)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
