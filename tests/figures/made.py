"""Results made in this process, and ways to look at a figure."""

from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageColor

from dimred.figures.charts.map import View
from tests.project import make_results as make_results


def texts(svg):
    return [element.text for element in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def places_of(color, png):
    """The (x, y) of the pixels close to a colour."""
    pixels = np.asarray(Image.open(png).convert("RGB"), int)
    return np.argwhere(np.abs(pixels - ImageColor.getrgb(color)).max(axis=2) < 30)[:, ::-1]


def record_views(monkeypatch):
    """The list that will get every view that becomes a chart."""
    seen, chart = [], View.chart
    monkeypatch.setattr(View, "chart", lambda view: seen.append(view) or chart(view))
    return seen
