"""A model hub on loopback, and caches that the installed huggingface_hub fills from it.

`default_cache(folder)` gives a value for HF_HOME, with the default model laid out as after a Xet download.
"""

import hashlib
import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from hub.embedding import files

LAYOUTS = {"xet": {}, "links": {"HF_HUB_DISABLE_XET": "1"}, "copies": {"HF_HUB_DISABLE_SYMLINKS": "1"}}
# Stands in for the Xet service's transfer alone. The client still reports progress, and lays the files out.
_XET = """
import contextlib, os, types, urllib.request
from huggingface_hub.utils import _xet

@contextlib.contextmanager
def group(progress_callback, **options):
    def download(info, path):
        urllib.request.urlretrieve(f"{os.environ['HF_ENDPOINT']}/xet/{info.hash}", path)
        size = os.path.getsize(path)
        for received, written in ((size // 2, 0), (size // 2, size // 4), (size, size)):
            progress_callback(types.SimpleNamespace(
                total_bytes=size, total_bytes_completed=written, total_transfer_bytes_completed=received,
                total_bytes_completion_rate=1, total_transfer_bytes_completion_rate=1,
            ))
    yield types.SimpleNamespace(start_download_file=download)

_xet.get_xet_session = lambda: types.SimpleNamespace(new_file_download_group=group)
_xet.refresh_xet_connection_info = lambda **options: _xet.XetConnectionInfo("", 0, "")
"""
_FETCH = """
import sys, huggingface_hub
for name in sys.argv[2:]:
    huggingface_hub.hf_hub_download(sys.argv[1], name)
"""


def default_files():
    folder = files.locate(files.DEFAULT_MODEL).folder
    return {name: (folder / name).read_bytes() for name in files.DEFAULT_SHA256}


def default_cache(folder, layout="xet", commit=files.DEFAULT_REVISION):
    with serving({files.DEFAULT_MODEL: default_files()}, commit) as hub:
        hub.fill(folder, layout, files.DEFAULT_MODEL)
    return folder


@contextmanager
def serving(models, commit=files.DEFAULT_REVISION):
    with ModelHub(models, commit) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,)).start()
        try:
            yield hub
        finally:
            hub.shutdown()


class ModelHub(ThreadingHTTPServer):
    """`models` gives each model's files by path. It lists the requests that it gets."""

    def __init__(self, models, commit):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.models, self.commit, self.requests, self.garbles = models, commit, [], False

    def python(self, home, layout, code, *arguments, **more):
        """Runs code that downloads from here, in a clean environment."""
        env = {key: value for key, value in os.environ.items() if key in ("PATH", "SYSTEMROOT")}
        env |= {"HOME": str(home), "HF_HOME": str(home), "HF_HUB_DISABLE_TELEMETRY": "1"}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}", **LAYOUTS[layout], **more}
        return subprocess.check_output([sys.executable, "-c", _XET + code, *arguments], env=env)

    def fill(self, home, layout, model):
        """From `main`, as any other program would."""
        self.python(home, layout, _FETCH, model, *self.models[model])


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        body, headers = self._page(self.path.partition("?")[0])
        self.send_response(200 if body else 404)
        for name, value in {
            "X-Repo-Commit": self.server.commit,
            "Content-Length": len(body),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        return body[::-1] if self.server.garbles and headers else body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def _page(self, wanted):
        for model, own in self.server.models.items():
            if wanted == f"/api/models/{model}/tree/main":
                listing = [
                    {"type": "file", "path": one, "size": len(own[one]), "oid": "a" * 40} for one in own
                ]
                return json.dumps(listing).encode(), {}
            for path, body in own.items():
                places = [f"/{model}/resolve/{revision}/{path}" for revision in ("main", self.server.commit)]
                if path.endswith(".json"):  # small files are in Git, and large ones in Xet
                    headers = {"ETag": hashlib.sha1(b"blob %d\0" % len(body) + body).hexdigest()}
                else:
                    digest = hashlib.sha256(body).hexdigest()
                    headers = {"ETag": digest, "X-Xet-Hash": digest[::-1], "X-Xet-Refresh-Route": "/token"}
                    places.append(f"/xet/{digest[::-1]}")
                if wanted in places:
                    return body, headers
        return b"", {}

    def log_message(self, *args):
        pass
