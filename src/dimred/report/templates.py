"""The templates, styles and scripts of the pages."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dimred.common.text import count
from dimred.report.words import explained, score_text

ASSETS = Path(__file__).parent / "assets"
_IMPORT = re.compile(r'^import (?:\{[^}]*\} from )?"(.+)";\n', re.M)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.M)


def render(template: Path, edit: Callable[[str], str] = str, **values: Any) -> str:
    """Fill in a template, which gets the script `main.js` beside it as `script`, and that script's `digest`.

    Each text passes through `edit` and is escaped, unless it is marked `safe`.
    """
    environment = Environment(
        loader=FileSystemLoader([template.parent, ASSETS]),
        autoescape=True,
        finalize=lambda value: edit(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(score=score_text, counted=count, explained=explained)
    script = bundle(template.with_name("main.js"))
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template(template.name).render(values, script=script, digest=digest)


def bundle(main: Path) -> str:
    """A JavaScript module and all that it imports, as one script. Exported names must differ."""
    scopes: dict[Path, str] = {}

    def add(path: Path) -> None:
        source = path.read_text("utf-8")
        for name in _IMPORT.findall(source):
            if (imported := (path.parent / name).resolve()) not in scopes:
                add(imported)
        names, body = ", ".join(_EXPORT.findall(source)), _EXPORT.sub("", _IMPORT.sub("", source))
        scopes[path] = f"const {{ {names} }} = (() => {{\n{body}return {{ {names} }};\n}})();\n"

    add(main)
    return "\n".join(['"use strict";', *scopes.values()])
