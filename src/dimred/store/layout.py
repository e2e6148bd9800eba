"""Where results live."""

from typing import NamedTuple

from dimred.common.files import SCRATCH


class Place(NamedTuple):
    folder: str
    """Each result has a folder in here, whose name holds its key."""
    file: str
    """The file in that folder by which rules ask for the result."""


CACHED = {
    "withdraw": Place("manifests/requests", "request.json"),
    "digest": Place("cache/digests", "digests.json"),
    "fetch": Place("cache/downloads", ""),
    "prepare": Place("cache/prepared", "variants.json"),
    "data": Place("data", "data.json"),
    "values": Place("values", "values.json"),
    "shuffle": Place("values", "values.json"),
    "space": Place("spaces", "space.json"),
    "neighbors": Place("cache/graphs", "graph.npz"),
    "reduce": Place("fits", "fit.json"),
    "publish": Place("cache/published", "published.json"),
    "run": Place("runs", "run.json"),
    "embedding": Place("cache/embeddings", "embedding.npy"),
    "reference": Place("cache/references", "reference.npz"),
    "evaluate": Place("scores", "scored.json"),
    "components": Place("cache/components", "components.json"),
    "groups": Place("cache/groups", "groups.json"),
    "draw": Place("cache/figures", "captions.json"),
}
"""By step. Three have no rule: `prepare` makes `data` and `values`, and `publish` makes `run`."""

PUBLISHED = {
    "collect": ("index.json", "metrics.csv", "provenance.json", "resources.csv"),
    "advise": ("advice.json", "summary.csv", "associations.csv", "ica_stability.csv"),
    "compare": ("comparison/comparison.json",),
    "figures": ("figures/captions.json",),
    "report": ("report.html",),
    "paper": ("paper/captions.json",),
}
"""The steps that show the current config under fixed names, with the files that their rules name."""

MANIFESTS, LOGS, UNFINISHED, PICTURES = "manifests", "logs/dimred", "cache/unfinished", "cache/pictures"
PROBLEM = "dimred: "
"""Begins the line with which a failed job's log ends."""
DONE = "Done in"
"""Begins the line with which a finished job's log ends."""
INTERRUPTED = "interrupted"
FAILED = SCRATCH / "failed"
"""Touched when a job has failed, which Snakemake's exit status does not tell from other trouble."""
MODE = "DIMRED_MODE"
"""Set by `dimred run --partial`: `alone` sends every job on its own, `partial` gives up on missing runs."""


def folder_path(step: str, name: str) -> str:
    """Like all paths here, it is relative to the results folder."""
    return f"{CACHED[step].folder}/{name}" if step in CACHED else "."


def output_path(step: str, name: str) -> str:
    if step in PUBLISHED:
        return PUBLISHED[step][0]
    return f"{folder_path(step, name)}/{CACHED[step].file}".removesuffix("/")


def manifest_path(step: str, name: str) -> str:
    return f"{MANIFESTS}/{_stem(step, name)}.json"


def log_path(step: str, name: str) -> str:
    return f"{LOGS}/{_stem(step, name)}.log"


def _stem(step: str, name: str) -> str:
    return step if step in PUBLISHED else f"{step}/{name}"
