import numpy as np
import pytest

from tests.conftest import LABELS
from tests.figures.made import make_results


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("figures"), np.random.default_rng(0)
    X = np.rint(100 * rng.normal(size=(60, 4)) + 600 * rng.normal(size=(3, 4)).repeat(20, axis=0))
    X[::2, 0] = 0
    rows = [f"s{i},{LABELS[i // 20]},{2007 + i % 2}," + ",".join(map(str, row)) for i, row in enumerate(X)]
    (folder / "cells.csv").write_text("\n".join(["id,kind,year,a,b,c,d", *rows]))
    np.save(folder / "elsewhere.npy", X[:, :2])
    np.save(folder / "pair.npy", X[:2])
    cells = {"path": str(folder / "cells.csv"), "label": "kind", "exclude": ["year"]}
    config = {
        "seeds": [0, 1, 2],
        "controls": True,
        "datasets": {
            "cells": cells,
            "some": cells | {"classes": LABELS[::2]},
            "party": {"generator": "mixed_signals", "n": 200},
            "pair": {"path": str(folder / "pair.npy")},
        },
        "experiments": [
            {"method": "pca", "datasets": ["cells"], "k": [1, 2, 3, 4, 9]},
            {"method": "pca", "datasets": ["some", "party", "pair"]},
            {"method": "tsne", "datasets": ["cells"], "perplexity": [5, 15], "init": "random"},
            {"method": "file", "datasets": ["cells"], "file": str(folder / "elsewhere.npy")},
            {"method": "ica", "datasets": ["party"], "k": 3, "seeds": [0]},
        ],
    }
    return make_results(folder / "results", config)
