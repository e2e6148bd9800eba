"""Results made in this process, and ways to look at a figure."""

import json
from importlib import import_module
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageColor

from dimred.config.load import read_config
from dimred.figures.charts.map import View
from dimred.planning.plan import Plan
from dimred.steps.job import Job
from dimred.store.layout import CACHED
from dimred.store.results import load


def make_results(root, config):
    """Everything that comes before drawing."""
    for task in Plan(read_config(config)).tasks.values():
        if task.step not in ("draw", "figures", "report"):
            out = root / task.path if task.step in CACHED else root
            out.mkdir(parents=True, exist_ok=True)
            inputs = {role: root / needed.path for role, needed in task.inputs.items()}
            job = Job(root, inputs, json.loads(json.dumps(task.spec)), out)
            import_module(f"dimred.steps.{task.module}").run(job)
    return load(root)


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
