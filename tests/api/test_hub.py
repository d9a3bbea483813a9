"""The real Hub client, against a small stand-in for the Hub on this machine."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import ModelCard, constants
from toy import SENTENCE, TREE

import rnng
from rnng import RnngError

COMMIT = "1" * 40


@pytest.fixture
def hub(trained, tmp_path, monkeypatch):
    """Serves a model folder as `someone/toy`, beside a script. Gives the paths asked for."""
    files = {path.name: path.read_bytes() for path in trained().iterdir()} | {"run.py": b"pass"}
    digests = {name: hashlib.sha1(content).hexdigest() for name, content in files.items()}
    listing = [{"type": "file", "path": n, "size": len(files[n]), "oid": digests[n]} for n in files]
    info = {"id": "someone/toy", "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            name = self.path.rpartition("/")[2]
            content = files.get(
                name, json.dumps(listing if "/tree/" in self.path else info).encode()
            )
            self.send_response(200 if "someone/toy" in self.path else 404)
            self.send_header("Content-Length", len(content))
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", digests.get(name, ""))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        here = f"http://127.0.0.1:{server.server_port}"
        for name in "HUGGINGFACE_CO_URL_TEMPLATE", "ENDPOINT":
            address = getattr(constants, name).replace(constants.ENDPOINT, here)
            monkeypatch.setattr(constants, name, address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield asked
        server.shutdown()


def test_a_hub_id_is_fetched_once_and_then_opens_offline(hub, monkeypatch, run):
    assert str(rnng.load("someone/toy").parse(SENTENCE)) == TREE
    assert not any("run.py" in path for path in hub)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.clear()
    assert run("parse", "--text", SENTENCE, "--model", "someone/toy").output == f"{TREE}\n"
    assert not hub


def test_a_revision_can_be_named(hub):
    rnng.load("someone/toy@v2")
    assert any("/revision/v2" in path for path in hub)


def test_a_wrong_name_is_a_clear_error_and_a_local_path_asks_no_one(hub, tmp_path):
    (tmp_path / "models").mkdir()
    for name in "models/toy", "toy", "./someone/toy", "a/b/c":
        with pytest.raises(RnngError, match="no model here"):
            rnng.load(name)
    assert not hub
    with pytest.raises(RnngError, match="someone/else: no such folder, and the Hugging Face Hub"):
        rnng.load("someone/else")


def test_the_card_is_one_that_the_hub_reads(trained):
    assert ModelCard.load(trained() / "README.md").data.library_name == "rnng"
