"""Copies of published pictures for `snakemake --report`.

Snakemake reports files of unknown names only from a `directory()` output, which it deletes whole before
a job. So that cannot be `figures/`, where users keep files of their own.
"""

import shutil
from pathlib import Path

from dimred.store.layout import PICTURES


def copy_pictures(folder: Path) -> None:
    copy = shutil.copytree(folder, folder.parent / PICTURES / folder.name)
    for file in [file for file in copy.rglob("*") if file.is_file() and file.suffix not in (".png", ".json")]:
        file.unlink()
