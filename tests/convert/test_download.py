import hashlib
import json
import logging
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, get_session
from typer.testing import CliRunner

from entendre.cli.main import app
from entendre.convert.download import download, get_repository_directory
from entendre.errors import EntendreError

NAME, COMMIT = "acme/tiny", "a" * 40
FILES = {"config.json": b"{}", "model.safetensors": bytes(range(250)) * 400, "code.py": b"raise SystemExit"}
WEIGHTS = FILES["model.safetensors"]


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        name, status = self.path.partition("?")[0].rpartition("/")[2], 200
        if "/tree/" in self.path:
            listing = [{"type": "file", "path": path, "size": len(data), "oid": COMMIT} for path, data in FILES.items()]
            content = body = json.dumps(listing).encode()
        elif self.path.startswith("/api/"):
            info = {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": path} for path in FILES]}
            content = body = json.dumps(info).encode()
        else:
            offset = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
            content, body, status = FILES[name], FILES[name][offset:], 206 if offset else 200
            if self.command == "GET":
                self.server.transfers.append((name, offset))
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


def assert_loopback(request):
    assert request.url.host == "127.0.0.1"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A Hub with one model, on loopback, and empty caches."""
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.transfers = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        url_template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url_template)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        hooks = get_session().event_hooks
        monkeypatch.setitem(hooks, "request", [assert_loopback, *hooks["request"]])
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path / "cache"))
        yield server
        server.shutdown()


def write_partial_blob(content):
    path = get_repository_directory(NAME) / "blobs" / f"{hashlib.sha256(WEIGHTS).hexdigest()}.partial"
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


def test_an_interrupted_download_resumes_and_is_then_cached(hub, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("entendre"), "propagate", True)
    caplog.set_level(logging.INFO, "entendre")
    write_partial_blob(WEIGHTS[:60_000])
    snapshot = download(NAME)
    assert download(NAME) == snapshot
    assert {path.name: path.read_bytes() for path in snapshot.iterdir()} == {name: FILES[name] for name in [*FILES][:2]}
    assert hub.transfers == [("model.safetensors", 60_000), ("config.json", 0)]
    assert "acme/tiny: 100.0 kB, of which 40.0 kB remain" in caplog.text


def test_a_corrupt_partial_file_is_detected_and_discarded(hub):
    write_partial_blob(b"corrupt")
    with pytest.raises(EntendreError, match="SHA-256"):
        download(NAME)
    assert (download(NAME) / "model.safetensors").read_bytes() == WEIGHTS


def test_a_full_disk_is_reported_before_any_transfer(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5000))
    with pytest.raises(EntendreError, match=r"needs 100.0 kB .* 5.0 kB is free"):
        download(NAME)
    assert hub.transfers == []


def test_the_cache_command_lists_and_clears_only_its_own_entries(hub, tmp_path):
    base, user_file = tmp_path / "cache/bases/tiny/encoder.onnx", tmp_path / "cache/notes/mine.txt"
    blob, other_blob = (get_repository_directory(name) / "blobs/1" for name in ("openai/whisper-tiny", NAME))
    for path in (base, user_file, blob, other_blob):
        path.parent.mkdir(parents=True)
        path.write_bytes(bytes(2000))
    assert "4.0 kB  in total" in CliRunner().invoke(app, ["cache"]).output
    assert "2.0 kB  deleted" in CliRunner().invoke(app, ["cache", "--clear"]).output
    assert (base.exists(), blob.exists()) == (False, True)
    CliRunner().invoke(app, ["cache", "--clear-downloads"])
    assert (blob.exists(), other_blob.exists(), user_file.exists()) == (False, True, True)
