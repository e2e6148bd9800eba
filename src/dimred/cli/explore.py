"""`dimred explore`: serve the live page on this machine."""

import signal
import sys
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory

from dimred.common.errors import UserError
from dimred.config.load import load_config
from dimred.explorer.api import Api
from dimred.explorer.library import Library
from dimred.explorer.processes import start_fork_server
from dimred.explorer.server import Server

_USUAL_PORTS = range(7860, 7960)


def explore(configfile: Path | None, port: int | None, open_browser: bool) -> None:
    """Serve until interrupted."""
    if configfile:
        load_config(configfile)  # a wrong name is said here, and later mistakes in the page
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the copies of the data are removed
    with TemporaryDirectory(prefix="dimred-explore-", ignore_cleanup_errors=True) as folder:
        api = Api(Library(configfile or Path("config.yaml"), Path(folder)))
        with _listen(api, port) as server:
            start_fork_server()
            print(f"Exploring at {server.address} (Ctrl+C stops it)", flush=True)
            if open_browser:
                webbrowser.open(server.address)
            server.serve_forever()


def _listen(api: Api, port: int | None) -> Server:
    for candidate in _USUAL_PORTS if port is None else [port]:
        try:
            return Server(api, candidate)
        except (OSError, OverflowError):
            continue
    raise UserError(f"Cannot listen on port {port or '7860 or above'}. Choose a free one with --port.")
