"""Recompute a results folder from its provenance, and say for each run whether it came out the same."""

import csv
import filecmp
import json
import math
import subprocess
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import yaml

from dimred.commands.run import SNAKEFILE, snakemake
from dimred.errors import UserError
from dimred.experiment.identity import file_digest
from dimred.export import read_json
from dimred.metrics.catalogue import score_columns
from dimred.metrics.scorer import Scorer
from dimred.results import Results, Run, load
from dimred.steps.job import Job
from dimred.steps.reference import load_scorer

IDENTICAL, EQUAL, DIFFERENT = "identical", "equal in scores", "different"


def verify(folder: Path, tolerance: float, options: list[str]) -> int:
    stored, provenance = load(folder), read_json(folder / "provenance.json")
    for name, digest in provenance["inputs"].items():
        if not Path(name).is_file():
            raise UserError(f"the input {name} is missing. Verify from the folder where the workflow ran.")
        if file_digest(Path(name)) != digest:
            raise UserError(f"the input {name} is not the file that these results were made from.")
    # In the working directory, where there is room and where a cluster's nodes can reach it.
    with TemporaryDirectory(prefix="dimred-verify-", dir=Path()) as scratch:
        fresh = _recompute(provenance["config"], Path(scratch), options)
        _compare_machines(provenance, read_json(fresh.root / "provenance.json"))
        again = {_identity(run): run for run in fresh.runs}
        table, scorer = _table(folder), _scorers(fresh)
        verdicts: Counter[str] = Counter()
        for run in stored.runs:
            if run.failure:
                continue
            verdict, detail = _compare(
                run, table.get(run.path, {}), again.get(_identity(run)), tolerance, scorer
            )
            verdicts[verdict] += 1
            print(f"{verdict:16} {run.path}{detail and ': '}{detail}")
    print(", ".join(f"{verdicts[name]} {name}" for name in (IDENTICAL, EQUAL, DIFFERENT)) + ".")
    return 1 if verdicts[DIFFERENT] else 0


def _recompute(config: dict[str, Any], scratch: Path, options: list[str]) -> Results:
    root, file = scratch / "results", scratch / "config.yaml"
    file.write_text(yaml.safe_dump(config | {"results": str(root)}, sort_keys=False), encoding="utf-8")
    arguments = [str(root / "metrics.csv"), "--snakefile", str(SNAKEFILE), "--configfile", str(file)]
    print("Recomputing every run in scratch space...", flush=True)
    done = subprocess.run(
        snakemake([*arguments, "--nolock", *options]), capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise UserError(f"the recomputation failed:\n{done.stderr[-2000:]}")
    return load(root)


def _compare_machines(then: dict[str, Any], now: dict[str, Any]) -> None:
    for key in ("cpu", "python", "system"):
        if then[key] != now[key]:
            print(f"Note: {key} was {then[key]} and is {now[key]}.")
    for name, version in then["libraries"].items():
        if version != now["libraries"].get(name):
            print(f"Note: {name} was {version} and is {now['libraries'].get(name)}.")
    if changed := [name for name, digest in then["code"].items() if digest != now["code"].get(name)]:
        print(f"Note: the code differs for {', '.join(changed)}.")


def _identity(run: Run) -> str:
    """What a run is, apart from the code and libraries that its path also depends on."""
    return json.dumps([run.dataset, run.method, run.parameters, run.seed, run.control], sort_keys=True)


def _table(folder: Path) -> dict[str, dict[str, str]]:
    """The table as readers see it, by path: it is these numbers that get quoted."""
    with (folder / "metrics.csv").open(encoding="utf-8", newline="") as file:
        return {row["path"]: row for row in csv.DictReader(file)}


def _scorers(fresh: Results) -> Callable[[str, str], Scorer]:
    @lru_cache(maxsize=2)
    def scorer(data_path: str, metric: str) -> Scorer:
        spec = {"metric": metric, "scores": fresh.config["scores"]}
        return load_scorer(Job(fresh.root, {"data": fresh.root / data_path}, spec, fresh.root))

    return scorer


def _compare(
    run: Run, row: dict[str, str], fresh: Run | None, tolerance: float, scorer: Callable[[str, str], Scorer]
) -> tuple[str, str]:
    if fresh is None:
        return DIFFERENT, "this dimred makes no such run"
    if row.get("status") != fresh.status:
        return DIFFERENT, f"it was {row.get('status', 'not in the table')} and is now {fresh.status}"
    if fresh.status != "ok":
        return IDENTICAL, ""
    files = ["embedding.npy", "embedding.csv"]
    same, _, absent = filecmp.cmpfiles(run.root / run.path, fresh.root / fresh.path, files, shallow=False)
    if absent:
        return DIFFERENT, f"{absent[0]} is missing"
    if len(same) == 1:
        return DIFFERENT, "embedding.npy and embedding.csv do not agree"
    claims = [{name: _number(row[name]) for name in score_columns(row) if row[name]}]
    if not same:  # the table alone cannot vouch for the stored embedding, so that is scored again
        try:
            Y = np.load(run.root / run.path / "embedding.npy")
        except (ValueError, EOFError):
            return DIFFERENT, "embedding.npy is damaged"
        if Y.shape != fresh.embedding().shape or not np.isfinite(Y).all():
            return DIFFERENT, "the embedding has another shape, or gaps"
        measured = scorer(fresh.data_path, fresh.scores.get("score_distance", "euclidean")).score(Y).columns
        claims.append({name: float(measured[name]) for name in score_columns(measured)})
    gaps = [(_gap(value, fresh.scores.get(name)), name) for claim in claims for name, value in claim.items()]
    gap, name = max(gaps, default=(0.0, "each score"))
    if same and not gap:
        return IDENTICAL, ""
    return EQUAL if gap <= tolerance else DIFFERENT, f"{name} differs by {gap:.2g}"


def _number(cell: str) -> float:
    return float({"True": "1", "False": "0"}.get(cell, cell))


def _gap(then: float, now: float | None) -> float:
    """Absolute for scores up to 1, and relative above."""
    return math.inf if now is None else abs(then - now) / max(1, abs(then), abs(now))
