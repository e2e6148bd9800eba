"""The templates, styles and scripts in assets/."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import plotly
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.colors import sample_colorscale

from dimred.common.text import count
from dimred.figures import palette
from dimred.report.words import score_text

ASSETS = Path(__file__).parent / "assets"
PLOTLY = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
_SHADES = 64


def render(template: str, edit: Callable[[str], str] = str, **values: Any) -> str:
    """Fill in a template. Each text passes through `edit` and is escaped, unless it is marked `safe`."""
    return _environment(edit).get_template(template).render(values)


@lru_cache(maxsize=1)
def _environment(edit: Callable[[str], str]) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        finalize=lambda value: edit(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(score=score_text, counted=count)
    ramp = sample_colorscale(palette.CONTINUOUS, _SHADES)
    environment.globals["palette"] = {"ramp": ramp, "plainColor": palette.DISTINCT[0]}
    return environment
