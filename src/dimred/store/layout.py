"""Where results live."""

from dimred.common.files import SCRATCH

FAILED = SCRATCH / "failed"
"""Touched when a job has failed, which Snakemake's exit status does not tell from other trouble."""

CACHED = {
    "fetch": "cache/downloads",
    "standardize": "data",
    "shuffle": "cache/shuffled",
    "neighbors": "cache/graphs",
    "reduce": "runs",
    "reference": "cache/references",
    "evaluate": "scores",
    "components": "cache/components",
    "draw": "cache/figures",
}
"""Steps that make one folder per task, named by its identity, inside this folder of the results."""

PUBLISHED = {
    "collect": ["metrics.csv", "index.json", "provenance.json", "resources.csv"],
    "advise": ["summary.csv", "advice.json", "recommended", "associations.csv", "ica_stability.csv"],
    "figures": ["figures"],
    "report": ["report.html"],
    "paper": ["paper"],
}
"""Steps that show the current config under fixed names."""

MANIFESTS, LOGS, UNFINISHED = "manifests", "logs", "cache/unfinished"
PROBLEM = "dimred: "
"""Begins the line with which a failed job's log ends."""
INTERRUPTED = "interrupted"
MODE = "DIMRED_MODE"
"""Set by `dimred run --partial`: `alone` sends every job on its own, `partial` gives up on missing runs."""


def outputs(step: str, name: str) -> list[str]:
    return [f"{CACHED[step]}/{name}"] if step in CACHED else PUBLISHED[step]


def manifest_path(step: str, name: str) -> str:
    return f"{MANIFESTS}/{_stem(step, name)}.json"


def log_path(step: str, name: str) -> str:
    return f"{LOGS}/{_stem(step, name)}.log"


def _stem(step: str, name: str) -> str:
    return f"{step}/{name}" if step in CACHED else step
