"""Call Snakemake: with good defaults, past the lock of a killed run, and past runs that keep failing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from dimred import WORKFLOW
from dimred.common.errors import UserError
from dimred.common.files import SCRATCH
from dimred.common.hashing import user_cache
from dimred.steps.pool import INHERITED, start_pool
from dimred.store import lock
from dimred.store.layout import FAILED, MODE

PROFILES = Path(WORKFLOW).parent / "profiles"
SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
DEFAULT_PROFILE = Path("profiles", "default", "config.yaml")


def snakemake(options: list[str], profile: str = "workstation") -> list[str]:
    """The command. A shipped profile's name stands for it, unless there is such a folder here."""
    shipped = (PROFILES / profile).is_dir() and not Path(profile).is_dir()
    place = str(PROFILES / profile) if shipped else profile
    quiet = [] if "--logger" in options else ["--logger", "dimred"]
    return [
        sys.executable,
        "-P",
        "-m",
        "snakemake",
        *quiet,
        "--profile",
        place,
        "--rerun-incomplete",
        *options,
    ]


def write_workflow_files() -> None:
    """Write what plain `snakemake` needs in the working directory. Existing files stay as they are."""
    for path, source in {
        Path("Snakefile"): SNAKEFILE,
        DEFAULT_PROFILE: PROFILES / "default" / "config.yaml",
    }.items():
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, path)


def provide_cache(directory: Path) -> None:
    """Snakemake will not start without a cache folder. Where home is read-only, the working one serves."""
    cache = user_cache().absolute()
    if not os.access(next(filter(os.path.exists, (cache, *cache.parents))), os.W_OK):
        os.environ["XDG_CACHE_HOME"] = str((directory / SCRATCH / "cache").absolute())


def run(options: list[str], profile: str, directory: Path, partial: bool) -> int:
    if not directory.is_dir():
        raise UserError(f"there is no folder {directory}.")
    names_config = any(option.startswith("--configfile") for option in options)
    if not names_config and not (directory / "config.yaml").is_file():
        raise UserError("there is no config.yaml here. `dimred init FILE` writes one for your data.")
    snakefile = directory / "Snakefile" if (directory / "Snakefile").is_file() else SNAKEFILE
    command = snakemake(["--snakefile", str(snakefile), "--directory", str(directory), *options], profile)
    provide_cache(directory)
    if lock.is_abandoned(directory) and {"-n", "--dry-run", "--dryrun"}.isdisjoint(options):
        print("dimred: the last run here was killed. Resuming.", file=sys.stderr)
        subprocess.run([*command, "--unlock"], check=False, capture_output=True)
        if snakefile.read_bytes() == SNAKEFILE.read_bytes():
            # Snakemake would redo jobs that ended just before the kill. Ours are whole or absent.
            shutil.rmtree(directory / ".snakemake" / "incomplete", ignore_errors=True)
    if {"--until", "-U"} & set(options):  # the later jobs are known only once the data has been read
        subprocess.run([*command, "--until", "prepare"], check=False, capture_output=True)
    if not partial:
        os.environ[INHERITED] = start_pool()
        os.execv(sys.executable, command)
    return run_partially(command, directory)


def run_partially(command: list[str], directory: Path = Path(), **streams: Any) -> int:
    """Try everything; then each job alone, since a failure also fails its cluster group; then give up."""
    failed = directory / FAILED
    for mode in ("", "alone", "partial"):
        failed.unlink(missing_ok=True)
        status = subprocess.call([*command, "--keep-going"], env=os.environ | {MODE: mode}, **streams)
        if status == 0 or not failed.exists():  # no job failed, so trying again would change nothing
            break
    return status
