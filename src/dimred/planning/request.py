"""The small file on which the published tables and figures depend, or an embedding for a user's rule.

They have fixed names, so their paths cannot hold a key. This file names what they are made from, and changes
only when that does. The rule `withdraw` keeps a copy in the results folder.
"""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dimred.common.errors import UserError
from dimred.common.files import SCRATCH, write_atomically
from dimred.common.hashing import key_of
from dimred.common.records import json_text, load_json
from dimred.planning.study import Study
from dimred.steps.specs import Request
from dimred.store.layout import PUBLISHED, output_path
from dimred.store.manifest import REQUEST_FORMAT


def request_file(study: Study, name: str) -> Path:
    return SCRATCH / "requests" / f"{name}-{key_of(str(study.root))[:8]}.json"


def write_request(study: Study, request: Request, has_lost_results: bool = False) -> tuple[Request, bool]:
    """The request with its revision, and whether it differs from the one behind the published files."""
    file, kept = request_file(study, request.name), study.root / output_path("withdraw", request.name)
    published, written = _read(kept), _read(file)
    request = replace(request, revision=published.revision if published else 0)
    # As text, in which `true` differs from 1.
    is_same = published and json_text(request, REQUEST_FORMAT) == json_text(published, REQUEST_FORMAT)
    if is_same and not has_lost_results:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        shutil.copy2(kept, file)
        return request, False
    # Snakemake compares the checksums of small inputs, and `--touch` may have recorded that of `written`.
    request = replace(request, revision=1 + max(request.revision, written.revision if written else 0))
    write_atomically(file, json_text(request, REQUEST_FORMAT))
    return request, True


def dated_ahead(study: Study) -> list[Path]:
    """Published files from a machine whose clock is ahead. To Snakemake, no request is newer."""
    names = [
        output_path("withdraw", study.name),
        *(task.output for task in study.sources.digest),
        *(file for step in study.steps for file in PUBLISHED[step]),
    ]
    return list(filter(is_dated_ahead, (study.root / name for name in names)))


def is_dated_ahead(path: str | Path) -> bool:
    try:
        return os.stat(path).st_mtime > time.time()  # noqa: PTH116
    except OSError:
        return False


def _read(path: Path) -> Request | None:
    with suppress(OSError, ValueError, UserError):
        return load_json(path, Request, REQUEST_FORMAT)
    return None
