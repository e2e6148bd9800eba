import hashlib
import json
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest

from dimred.common.errors import UserError
from dimred.io.download import fetch
from dimred.preprocessing.prepare import prepare
from dimred.preprocessing.settings import DatasetSpec

TABLE = b"a,b\n1,2\n3,5\n"
SHA256 = hashlib.sha256(TABLE).hexdigest()
ARFF = b"@relation r\n@attribute a real\n@attribute kind {1,2}\n@attribute y real\n@data\n1,1,0.5\n3,2,1.5\n"
COLUMNS = [
    {"index": str(j), "name": name, "data_type": kind, "is_target": str(name == "y").lower()}
    | {"is_ignore": "false", "is_row_identifier": "false", "number_of_missing_values": "0"}
    for j, (name, kind) in enumerate([("a", "numeric"), ("kind", "nominal"), ("y", "numeric")])
]
DESCRIPTION = {
    "id": "7",
    "name": "r",
    "version": "1",
    "status": "active",
    "format": "ARFF",
    "description": "",
}
DESCRIPTION |= {
    "url": "http://127.0.0.1/r.arff",
    "file_id": "1",
    "md5_checksum": hashlib.md5(ARFF).hexdigest(),
}
PAGES = {
    "/t.csv": TABLE,
    "/short.csv": TABLE,
    "/r.arff": ARFF,
    "/api/v1/json/data/7": json.dumps({"data_set_description": DESCRIPTION}).encode(),
    "/api/v1/json/data/features/7": json.dumps({"data_features": {"feature": COLUMNS}}).encode(),
    "/api/v1/json/data/qualities/7": b'{"data_qualities": {"quality": []}}',
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path not in PAGES:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", len(PAGES[self.path]) + 5 * (self.path == "/short.csv"))
        self.end_headers()
        self.wfile.write(PAGES[self.path])


@pytest.fixture
def server(monkeypatch):
    """A server on the loopback interface, which also stands in for OpenML."""
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{httpd.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(
            "sklearn.datasets._openml.urlopen",
            lambda request: urllib.request.urlopen(address + urlsplit(request.full_url).path),
        )
        yield address
        httpd.shutdown()


def fetch_and_prepare(folder, **keys):
    (download := folder / "download").mkdir()
    spec = DatasetSpec(**keys, standardize=False)
    fetch(spec.download, download)
    return prepare(spec, download)


def test_a_url_is_fetched_checked_and_read(server, tmp_path):
    assert fetch_and_prepare(tmp_path, url=f"{server}/t.csv", sha256=SHA256).X.tolist() == [[1, 2], [3, 5]]


@pytest.mark.parametrize(
    ("name", "sha256", "message"),
    [
        ("t.csv", "0" * 64, f"has sha256 {SHA256}"),
        ("gone.csv", SHA256, "404"),
        ("short.csv", SHA256, "failed"),
    ],
)
def test_a_bad_download_says_why_and_leaves_nothing(server, tmp_path, name, sha256, message):
    with pytest.raises(UserError, match=message):
        fetch_and_prepare(tmp_path, url=f"{server}/{name}", sha256=sha256)
    assert not list((tmp_path / "download").iterdir())


@pytest.mark.parametrize(("keys", "label"), [({}, "y"), ({"label": "kind"}, "kind")])
def test_openml_targets_and_nominal_columns_are_never_features(server, tmp_path, keys, label):
    data = fetch_and_prepare(tmp_path, openml=7, **keys)
    assert (data.feature_names, data.label, set(data.metadata)) == (("a",), label, {"kind", "y"})
