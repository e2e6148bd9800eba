"""Fetch a data set. The file appears only once it is whole and checked."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

from dimred.common.errors import UserError
from dimred.common.files import write_json

OPENML = "https://api.openml.org/api/v1/json/data"
TIMEOUT_SECONDS = 60
PAUSES_SECONDS = (1, 4)
"""Before the second and the third attempt."""
_WORTH_RETRYING = (408, 429, *range(500, 600))


def fetch(download: dict[str, Any], folder: Path) -> None:
    """Put what `Source.download` names into `folder`."""
    target = folder / download["file"]
    folder.mkdir(parents=True, exist_ok=True)
    if "openml" in download:
        _from_openml(download["openml"], target)
    else:
        remedy = "If the file is meant to have changed, put the new checksum in the config."
        _retrieve(download["url"], target, ("sha256", download["sha256"], remedy))


def _from_openml(number: int, target: Path) -> None:
    """The ARFF file as OpenML serves it, and beside it the roles of its columns."""
    described = target.with_suffix(".json")
    _retrieve(f"{OPENML}/{number}", described)
    try:
        description = json.loads(described.read_bytes())["data_set_description"]
        url, checksum = description["url"], description["md5_checksum"]
    except (ValueError, KeyError, TypeError):
        raise UserError(f"OpenML gave no description of data set {number}. Check the id.") from None
    finally:
        described.unlink()
    _retrieve(url, target, ("md5", checksum, "OpenML's file does not match its own description."))

    def names(key: str) -> list[str]:
        value = description.get(key) or []
        return [name.strip('" ') for name in (value.split(",") if isinstance(value, str) else value)]

    keys = {"targets": "default_target_attribute", "ids": "row_id_attribute", "ignored": "ignore_attribute"}
    write_json(described, {role: names(key) for role, key in keys.items()})


def _retrieve(url: str, target: Path, checksum: tuple[str, str, str] | None = None) -> None:
    """`checksum` is an algorithm, the digest, and what to tell the user if another is found."""
    partial = target.with_name(f".{target.name}.part")
    try:
        _download(url, partial)
        if checksum:
            algorithm, wanted, remedy = checksum
            with partial.open("rb") as file:
                found = hashlib.file_digest(file, algorithm).hexdigest()
            if found != wanted:
                raise UserError(
                    f"{url}: the download has {algorithm} {found}, not {wanted}, and was discarded. {remedy}"
                )
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _download(url: str, target: Path) -> None:
    """Starts again also after a connection that broke halfway, which urllib3's own retries do not cover."""
    import requests

    for pause in (*PAUSES_SECONDS, None):
        try:
            with (
                requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response,
                target.open("wb") as file,
            ):
                response.raise_for_status()
                file.writelines(response.iter_content(1 << 20))
            return
        except requests.RequestException as error:
            refused = error.response is not None and error.response.status_code not in _WORTH_RETRYING
            if refused or pause is None:
                raise UserError(
                    f"{url}: the download failed ({error}). Check the address and the network."
                ) from None
            time.sleep(pause)
