"""The templates, styles and scripts in assets/."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dimred.data.raw import count
from dimred.report.words import score_text

ASSETS = Path(__file__).parent / "assets"


def render(template: str, edit: Callable[[str], str] = str, **values: Any) -> str:
    """Fill in a template. Each text passes through `edit` and is escaped, unless it is marked `safe`."""
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        finalize=lambda value: edit(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(score=score_text, counted=count)
    return environment.get_template(template).render(values)
