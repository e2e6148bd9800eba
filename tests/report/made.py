"""Results that have a case of all that the pages must show, and ways to read a report."""

import json
import re
import zlib
from base64 import b64decode
from html import unescape

import numpy as np
import pandas

from dimred.report.page import build_report
from tests.conftest import LABELS
from tests.project import make_results

HOSTILE = "odd $(touch hacked) {x} '../name'"
FEATURES = ["a", "b", "c", "d", "<i>e"]
FIRST, SECOND, THIRD = ([f"s{i}" for i in range(start, start + 32)] for start in (0, 32, 64))


def samples_table():
    """Three groups that differ most in the features a and b, and one last row with a missing value."""
    rng = np.random.default_rng(0)
    group = np.arange(97) // 32 % 3
    X = (
        100
        + rng.normal(size=(97, 5))
        + np.array([[0, 0, 0, 0, 0], [30, 0, 9, 9, 0], [0, 30, 9, 0, 9]])[group]
    )
    X[96, 0] = np.nan
    metadata = {
        "id": [f"s{i}" for i in range(97)],
        "kind": np.array(LABELS)[group],
        "batch": [f"b{i % 2}" for i in range(97)],
        "cluster": np.arange(97) % 24,
        "day": (np.datetime64("2020-01-01") + np.arange(97)).astype(str),
        "weight": 123456.789 + np.arange(97),
    }
    return pandas.DataFrame(metadata | dict(zip(FEATURES, X.round(2).T, strict=True)))


def study_config(folder):
    samples_table().to_csv(folder / "samples.csv", index=False)
    table = {"path": str(folder / "samples.csv"), "id": "id", "label": "kind", "missing": "drop"}
    return {
        "seeds": [0, 1],
        "report": {"feature_values": True},
        "datasets": {
            HOSTILE: table | {"exclude": ["cluster", "weight"]},
            "party": {"generator": "mixed_signals", "n": 200, "noise": [0, 0.5], "seed": [0, 1]},
        },
        "experiments": [
            {"method": "pca", "datasets": [HOSTILE], "k": [1, 2, 3, 9]},
            {"method": "kernel_pca", "datasets": [HOSTILE]},
            {"method": "tsne", "datasets": [HOSTILE], "perplexity": [5, 10]},
            {"method": "tsne", "datasets": [HOSTILE], "perplexity": 20, "exaggeration": 4, "seeds": [0]},
            {"method": "pca", "datasets": ["party"], "k": 3},
            {"method": "ica", "datasets": ["party"], "k": 3, "name": "Our ICA", "seeds": [0]},
        ],
    }


def results_for_report(root, config):
    results = make_results(root, config)
    (root / "figures").mkdir(exist_ok=True)
    (root / "figures/captions.json").write_text("{}")
    return results


def report_of(results):
    """Without the standard figures."""
    return build_report(results, {})


def section(page, name):
    markup = re.search(f'<section id="{name}">(.*?)</section>', page, re.S)[1]
    return unescape(re.sub("<[^>]*>", "", markup))


def blocks(page, kind):
    """The page's blocks of one kind, in their order."""
    found = re.findall(f'<script type="application/json" id="{kind}[^"]*">(.*?)</script>', page)
    return [json.loads(text) for text in found]


def unpack(text):
    header, _, planes = zlib.decompress(b64decode(text)).partition(b"\0")

    def revive(node):
        if "$array" in node:
            kind, start, length = node["$array"]
            stored = np.frombuffer(planes, "u1", length * np.dtype(kind).itemsize, start)
            return np.frombuffer(stored.reshape(-1, length or 1).T.tobytes(), kind)
        return node["low"] + node["step"] * node["codes"] if "step" in node else node

    return json.loads(header, object_hook=revive)
