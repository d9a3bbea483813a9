"""A small stand-in for the Hugging Face Hub on this machine, for the real client to talk to."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from huggingface_hub import constants

COMMIT = "1" * 40


@contextmanager
def serving(folder, tmp_path, monkeypatch):
    """Serves `hub.folder` as `someone/toy`, and notes the paths asked for and the files fetched."""
    hub = SimpleNamespace(folder=folder, asked=[], fetched=[])

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            hub.asked.append(self.path)
            files = {path.name: path.read_bytes() for path in hub.folder.iterdir()}
            digests = {name: hashlib.sha1(files[name]).hexdigest() for name in files}
            listing = [
                {"type": "file", "path": n, "size": len(files[n]), "oid": digests[n]} for n in files
            ]
            info = {"id": "toy", "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}
            name = self.path.rpartition("/")[2]
            about = json.dumps(listing if "/tree/" in self.path else info).encode()
            status, code = 200, ""
            if "someone/gated/resolve" in self.path:
                status, code = 401, "GatedRepo"
            elif "someone/else" in self.path:
                status, code = 404, "RepoNotFound"
            elif "/v9" in self.path:
                status, code = 404, "RevisionNotFound"
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.send_header("Content-Length", len(files.get(name, about)))
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", digests.get(name, ""))
            self.end_headers()
            return files.get(name, about)

        def do_GET(self):
            if "/resolve/" in self.path:
                hub.fetched.append(self.path.rpartition("/")[2])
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
        yield hub
        server.shutdown()
