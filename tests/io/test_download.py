import gzip
import hashlib
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dimred.common.errors import UserError
from dimred.io import download
from dimred.preprocessing.prepare import prepare
from dimred.preprocessing.settings import DatasetSpec

TABLE = b"a,b\n1,2\n3,5\n"
SHA256 = hashlib.sha256(TABLE).hexdigest()
ARFF = (
    b"@relation r\n@attribute number real\n@attribute a real\n@attribute kind {1,2}\n@attribute leak real\n"
    b"@attribute y real\n@data\n70,1,1,9,0.5\n80,3,2,8,1.5\n"
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        first = self.server.asked.count(self.path) == 1
        if self.path == "/slow.csv" and first:
            return time.sleep(0.5)
        if self.path not in self.server.pages or (self.path == "/busy.csv" and first):
            return self.send_error(503 if self.path == "/busy.csv" else 404)
        cut = self.path == "/short.csv" or (self.path == "/broken.csv" and first)
        self.send_response(200)
        self.send_header("Content-Length", len(self.server.pages[self.path]) + 5 * cut)
        self.end_headers()
        self.wfile.write(self.server.pages[self.path])


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A server on the loopback interface, which also stands in for OpenML."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        httpd.address, httpd.asked = f"http://127.0.0.1:{httpd.server_port}", []
        description = {"url": f"{httpd.address}/r.arff", "md5_checksum": hashlib.md5(ARFF).hexdigest()}
        description |= {
            "default_target_attribute": "y",
            "row_id_attribute": "number",
            "ignore_attribute": ["leak"],
        }
        httpd.pages = {f"/{name}.csv": TABLE for name in ("t", "short", "broken", "busy", "slow")}
        httpd.pages |= {"/r.arff": ARFF, "/7": json.dumps({"data_set_description": description}).encode()}
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "OPENML", httpd.address)
        monkeypatch.setattr(download, "PAUSES_SECONDS", (0, 0))
        yield httpd
        httpd.shutdown()


def fetch_and_prepare(folder, **keys):
    spec = DatasetSpec(**keys, standardize=False)
    download.fetch(spec.download, folder)
    return prepare(spec, folder)


@pytest.mark.parametrize("name", ["t", "broken", "busy", "slow"])
def test_a_url_is_fetched_also_if_the_first_attempt_fails(server, tmp_path, monkeypatch, name):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.3 if name == "slow" else 60)
    data = fetch_and_prepare(tmp_path, url=f"{server.address}/{name}.csv", sha256=SHA256)
    assert data.X.tolist() == [[1, 2], [3, 5]]


def test_a_compressed_download_needs_no_ending(server, tmp_path):
    packed = server.pages["/files/41"] = gzip.compress(TABLE)
    data = fetch_and_prepare(
        tmp_path, url=f"{server.address}/files/41", sha256=hashlib.sha256(packed).hexdigest()
    )
    assert data.X.tolist() == [[1, 2], [3, 5]]


def test_downloads_follow_the_umask(server, tmp_path):
    before = os.umask(0o027)
    try:
        for keys in ({"url": f"{server.address}/t.csv", "sha256": SHA256}, {"openml": 7}):
            download.fetch(DatasetSpec(**keys).download, tmp_path)
    finally:
        os.umask(before)
    assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o640] * 3


@pytest.mark.parametrize(
    ("name", "sha256", "message", "attempts"),
    [("t", "0" * 64, f"has sha256 {SHA256}", 1), ("gone", SHA256, "404", 1), ("short", SHA256, "failed", 3)],
)
def test_a_bad_download_says_why_and_leaves_nothing(server, tmp_path, name, sha256, message, attempts):
    with pytest.raises(UserError, match=message):
        fetch_and_prepare(tmp_path, url=f"{server.address}/{name}.csv", sha256=sha256)
    assert (list(tmp_path.iterdir()), len(server.asked)) == ([], attempts)


@pytest.mark.parametrize(("keys", "label"), [({}, "y"), ({"label": "kind"}, "kind")])
def test_openml_is_fetched_once_and_its_columns_keep_their_roles(server, tmp_path, keys, label):
    data = fetch_and_prepare(tmp_path, openml=7, **keys)
    assert (data.feature_names, data.label, set(data.metadata)) == (("a",), label, {"kind", "leak", "y"})
    assert (data.ids.tolist(), server.asked) == (["70", "80"], ["/7", "/r.arff"])


def test_an_openml_file_that_differs_from_its_checksum_is_discarded(server, tmp_path):
    server.pages["/r.arff"] = ARFF.replace(b"70,1", b"70,2")
    with pytest.raises(UserError, match="has md5"):
        fetch_and_prepare(tmp_path, openml=7)
    assert not list(tmp_path.iterdir())
