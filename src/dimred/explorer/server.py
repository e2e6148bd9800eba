"""The explorer's page and its calls over HTTP, for this machine only."""

import json
import traceback
from contextlib import closing, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dimred.common.errors import UserError
from dimred.explorer.api import Api, Events
from dimred.report.templates import render

_LOOPBACK = "127.0.0.1"


class Server(ThreadingHTTPServer):
    def __init__(self, api: Api, port: int) -> None:
        super().__init__((_LOOPBACK, port), _Handler)
        self.api, self.address = api, f"http://{_LOOPBACK}:{self.server_port}/"
        self.page = render(Path(__file__).parent / "assets" / "page.html.j2").encode()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def parse_request(self) -> bool:
        """Another site's page must not reach the data by pointing its own name at this machine."""
        if not super().parse_request():
            return False
        if self.headers.get("Host", "").partition(":")[0] not in (_LOOPBACK, "localhost"):
            self.send_error(HTTPStatus.BAD_REQUEST, f"Open this page as {_LOOPBACK} or localhost")
            return False
        return True

    def do_GET(self) -> None:
        if urlsplit(self.path).path != "/":
            return self.send_error(HTTPStatus.NOT_FOUND)
        self._begin("text/html; charset=utf-8")
        self.wfile.write(self.server.page)

    def do_POST(self) -> None:
        """Answer with a line of JSON per event. A page that stops listening thereby stops its fit."""
        if (name := self.path.removeprefix("/")) not in self.server.api.calls:
            return self.send_error(HTTPStatus.NOT_FOUND)
        # A browser lets no other site send this type without the server's consent, which is never given.
        if self.headers.get_content_type() != "application/json":
            return self.send_error(HTTPStatus.UNSUPPORTED_MEDIA_TYPE)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError), closing(self._events(name, body)) as events:
            self._begin("application/x-ndjson")
            for event in events:
                self.wfile.write(json.dumps(event).encode() + b"\n")

    def _events(self, name: str, body: bytes) -> Events:
        try:
            yield from self.server.api.calls[name](json.loads(body))
        except (UserError, OSError) as error:
            yield {"error": str(error)}
        except Exception as error:
            traceback.print_exc()
            yield {"error": f"This could not be computed: {type(error).__name__}: {error}"}

    def _begin(self, content_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("X-Frame-Options", "DENY")
        self.end_headers()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests are not logged."""
