"""The hub's real client, against a server of the test's own."""

import hashlib
import json
import threading
from concurrent.futures import CancelledError
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gcm_studio.project.models.availability import check_files, fetch, ready
from gcm_studio.project.models.catalogue import FEATURES, ModelError, detector_model
from gcm_studio.project.models.files import model_folder

pytestmark = pytest.mark.models

WEIGHTS = bytes(25_000_000)
MODEL = replace(FEATURES, name="lab/net", sha256=hashlib.sha256(WEIGHTS).hexdigest())


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        content = self.server.files.get(name)
        if self.path.startswith("/api/models/lab/net"):
            files = [{"rfilename": file} for file in self.server.files]
            content = json.dumps({"id": "lab/net", "siblings": files}).encode()
        self.send_response(404 if content is None else 200)
        content = content or b""
        self.send_header("X-Repo-Commit", MODEL.revision)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        stalls = self.server.stalls and content == WEIGHTS
        self.wfile.write(content[:-1_000_000] if stalls else content)
        if stalls:
            self.rfile.read()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.stalls, server.handle_error = False, lambda *_: None
        server.files = {"config.json": b"{}", "model.safetensors": WEIGHTS, "code.py": b"1"}
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_download_is_cancelled_then_finished_then_repaired(server, tmp_path):
    def cancel(_share):
        raise CancelledError

    server.stalls = True
    with pytest.raises(CancelledError):
        fetch([MODEL], cancel)
    assert not ready(MODEL)
    assert not list(tmp_path.rglob("*.incomplete"))
    server.stalls, shares = False, []
    fetch([MODEL], shares.append)
    assert (shares == sorted(shares), shares[-1]) == (True, 1)
    folder = model_folder(MODEL)
    assert sorted(file.name for file in folder.iterdir()) == ["config.json", "model.safetensors"]
    (folder / "model.safetensors").write_bytes(b"half")
    fetch([MODEL])
    check_files(MODEL)


def test_a_model_with_only_pickled_weights_is_refused(server):
    server.files = {"config.json": b"{}", "pytorch_model.bin": b"pickle"}
    with pytest.raises(ModelError, match="no safetensors weights"):
        fetch([detector_model("lab/net")])


def test_a_hub_that_is_down_is_named_as_the_cause(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(ModelError, match="could not be downloaded: the hub cannot be reached"):
        fetch([MODEL])
