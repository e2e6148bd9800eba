"""Run whole commands in a folder of their own, as a user does."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil
import yaml

from benchmarks.case import CACHE

ROOT = Path(__file__).parent.parent
TABLE = "results/metrics.csv"
SECONDS_BETWEEN_LOOKS = 0.1


def project(name: str, config: dict[str, Any] | None = None, fresh: bool = True) -> Path:
    folder = CACHE / name
    if fresh:
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    if config is not None:
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder


def python(folder: Path, *arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode:
        raise RuntimeError(done.stdout.decode())
    return done.stdout.decode()


def snakemake(folder: Path, *arguments: str, snakefile: Path = ROOT / "Snakefile") -> str:
    """Every program gets all cores and the quicker scheduler."""
    options = ["--snakefile", snakefile, "--scheduler", "greedy", "--cores", "all"]
    return python(folder, "-m", "snakemake", *arguments, *options)


def peak_of_all_processes(folder: Path, *arguments: object) -> float:
    """Run Python, and give the most megabytes that all processes at work in the folder held at one time.

    A page that several of them share counts once.
    """
    peak, others = 0, set(psutil.pids())
    with TemporaryFile() as log:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=folder, stdout=log, stderr=log)
        while process.returncode is None:
            peak = max(peak, sum(_resident(pid, folder) for pid in set(psutil.pids()) - others))
            with suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_BETWEEN_LOOKS)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(log.read().decode())
    return peak / 1e6


def _resident(pid: int, folder: Path) -> int:
    """Workers outlive their parents, so they are known by their working directory."""
    try:
        process = psutil.Process(pid)
        return process.memory_full_info().pss if folder.samefile(process.cwd()) else 0
    except (psutil.Error, OSError):
        return 0
