"""Fetch a data set. The file appears only once it is whole and checked."""

from pathlib import Path
from typing import Any

from dimred.common.errors import UserError

_TIMEOUT_SECONDS = 60


def fetch(download: dict[str, Any], folder: Path) -> None:
    """Put what `Source.download` names into `folder`."""
    target = folder / download["file"]
    if "openml" in download:
        _from_openml(download["openml"], target)
    else:
        _from_url(download["url"], download["sha256"], target)


def _from_url(url: str, sha256: str, target: Path) -> None:
    import pooch

    def checked(url: str, partial: str, _: object) -> None:
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, partial, None)
        if (found := pooch.file_hash(partial)) != sha256:
            raise UserError(
                f"{url}: the download has sha256 {found}, not {sha256}, and was discarded. "
                "If the file is meant to have changed, put the new checksum in the config."
            )

    try:
        pooch.retrieve(url, sha256, fname=target.name, path=target.parent, downloader=checked)
    except OSError as error:
        raise UserError(f"{url}: the download failed ({error}). Check the address and the network.") from None


def _from_openml(number: int, target: Path) -> None:
    """Store the table as Parquet, with the names of its targets among pandas' attributes."""
    from sklearn.datasets import fetch_openml

    try:
        bunch = fetch_openml(data_id=number, as_frame=True, cache=False, n_retries=1)
    except (OSError, ValueError) as error:
        raise UserError(f"OpenML data set {number}: the download failed ({error}).") from None
    bunch.frame.attrs["targets"] = list(bunch.target_names)
    bunch.frame.to_parquet(target, index=False)
