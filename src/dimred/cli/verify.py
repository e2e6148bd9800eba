"""Recompute a results folder from its provenance, and say for each run whether it came out the same."""

import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from dimred.cli.run import SNAKEFILE, provide_cache, run_partially, snakemake
from dimred.cli.verdicts import DIFFERENT, EQUAL, IDENTICAL, Comparison
from dimred.common.errors import UserError
from dimred.common.hashing import file_digest
from dimred.common.records import load_json
from dimred.steps.collect import PROVENANCE_FORMAT, Provenance
from dimred.steps.specs import Json
from dimred.store.results import Results, load


def verify(folder: Path, tolerance: float, options: list[str]) -> int:
    stored, provenance = load(folder), _provenance(folder)
    for name, digest in provenance.inputs.items():
        if not Path(name).is_file():
            raise UserError(f"the input {name} is missing. Verify from the folder where the workflow ran.")
        if file_digest(Path(name)) != digest:
            raise UserError(f"the input {name} is not the file that these results were made from.")
    # In the working directory, where there is room and where a cluster's nodes can reach it.
    with TemporaryDirectory(prefix="dimred-verify-", dir=Path()) as scratch:
        has_failures = any(run.failure for run in stored.runs)
        fresh = _recompute(provenance.config, Path(scratch), options, has_failures)
        _compare_machines(provenance, _provenance(fresh.root))
        comparison, verdicts = Comparison(stored, fresh, tolerance), Counter[str]()
        for run in (run for run in stored.runs if not run.failure):
            verdict, detail = comparison.judge(run)
            verdicts[verdict] += 1
            print(f"{verdict:16} {run.path}{detail and ': '}{detail}")
    print(", ".join(f"{verdicts[name]} {name}" for name in (IDENTICAL, EQUAL, DIFFERENT)) + ".")
    return 1 if verdicts[DIFFERENT] else 0


def _provenance(folder: Path) -> Provenance:
    provenance = load_json(folder / "provenance.json", Provenance, PROVENANCE_FORMAT)
    if provenance.format == 1:  # it wrote out a `noise` that only two generators had, and did not denoise
        for keys in provenance.config["datasets"].values():
            keys["denoise"] = False
            if keys["generator"] not in ("rings", "swiss_roll"):
                del keys["noise"]
    return provenance


def _recompute(config: Json, scratch: Path, options: list[str], has_failures: bool) -> Results:
    root, file = scratch / "results", scratch / "config.yaml"
    file.write_text(yaml.safe_dump(config | {"results": str(root)}, sort_keys=False), encoding="utf-8")
    arguments = [str(root / "metrics.csv"), "--snakefile", str(SNAKEFILE), "--configfile", str(file)]
    provide_cache(Path())
    print("Recomputing every run in scratch space...", flush=True)
    with (log := scratch / "log").open("w") as output:
        command = snakemake([*arguments, "--nolock", *options])
        attempt: Callable[..., int] = run_partially if has_failures else subprocess.call
        failed = attempt(command, stdout=output, stderr=output)
    if failed:
        raise UserError(f"the recomputation failed:\n{log.read_text()[-2000:]}")
    return load(root)


def _compare_machines(then: Provenance, now: Provenance) -> None:
    for key in ("cpu", "python", "system"):
        if getattr(then, key) != getattr(now, key):
            print(f"Note: {key} was {getattr(then, key)} and is {getattr(now, key)}.")
    for name, version in then.libraries.items():
        if version != now.libraries.get(name, version):
            print(f"Note: {name} was {version} and is {now.libraries[name]}.")
    if changed := [name for name, digest in then.code.items() if digest != now.code.get(name)]:
        print(f"Note: the code differs for {', '.join(changed)}.")
