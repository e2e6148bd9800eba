"""How often `supported_groups` counts the clusters of generated data right: `python -m benchmarks.groups`."""

import time
from argparse import ArgumentParser
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.shapes import TUNED, UNSEEN
from dimred.methods import get_method
from dimred.metrics import supported_groups

SHAPES = TUNED | UNSEEN
MAPS = [("tsne", {"perplexity": 30}), ("umap", {}), ("tsne", {"perplexity": 5})]
SIZES = {100: 3, 300: 3, 500: 3, 1000: 3, 3000: 2, 10_000: 1, 100_000: 1}
"""With the number of maps of each shape. The shapes take turns at which of `MAPS` they begin with."""
AT_THE_LARGEST = (
    *("correlated Gaussian", "Swiss roll", "a group of 2%"),
    *("cross", "sizes 70, 20, 7 and 3%", "six topics"),
    *("fork", "sizes 60, 35 and 5%"),
)
LEAST_MEMBERS = 15
"""A shape is left out at sizes that give one of its clusters fewer points."""


def trials(sizes):
    for n, (number, name) in product(sizes, enumerate(SHAPES)):
        if n > 10_000 and name not in AT_THE_LARGEST:
            continue
        for seed in range(SIZES[n]):
            method, settings = MAPS[(number + seed) % max(SIZES[n], 2)]
            X, labels = SHAPES[name](np.random.default_rng([seed, n, number]), n)
            if np.bincount(labels).min() < LEAST_MEMBERS:
                continue
            start = time.process_time()
            Y = get_method(method).run(X, settings, seed).embedding
            fitted = time.process_time()
            found = supported_groups(X, Y).max() + 1
            yield {
                **{"shapes": "tuned" if name in TUNED else "unseen", "shape": name, "n": n, "method": method},
                **{"clusters": labels.max() + 1, "found": found},
                **{"fit_seconds": fitted - start, "groups_seconds": time.process_time() - fitted},
            }


def main():
    parser = ArgumentParser("python -m benchmarks.groups", description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, help=f"the numbers of points: any of {[*SIZES]}")
    table = pd.DataFrame(trials(parser.parse_args().sizes or SIZES))
    table["wrong"], table["has_clusters"] = table["found"] != table["clusters"], table["clusters"] > 1
    print(
        table[table["wrong"]][["shapes", "shape", "n", "method", "clusters", "found"]].to_string(index=False)
    )
    print("\nWrong counts (sum) among all maps (count):")
    print(
        table.pivot_table(
            "wrong", ["has_clusters", "shapes"], "n", ["sum", "count"], margins=True
        ).to_string()
    )
    print("\nCPU seconds:")
    print(table.groupby(["n", "method"])[["fit_seconds", "groups_seconds"]].agg(["median", "max"]).round(2))


if __name__ == "__main__":
    main()
