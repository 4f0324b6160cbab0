"""The real model, from a mirror on loopback that stalls or hangs up halfway."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bench.stress.trial import Rows, Trial
from hub.embedding import DEFAULT_MODEL, files
from tests.support.machine import Machine, until

_NOTE, _PARAPHRASE = "The cat sleeps on the sofa", "feline napping"


class _Mirror(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        found = files.locate(DEFAULT_MODEL)
        self.files = {path.name: path.read_bytes() for path in (found.tokenizer, found.weights)}
        self.fault = ""
        self.halfway, self.released = threading.Event(), threading.Event()


class _Handler(BaseHTTPRequestHandler):
    server: _Mirror

    def do_HEAD(self) -> bytes:
        whole = self.server.files.get(self.path.partition("?")[0].rpartition("/")[2], b"")
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        self.send_response(404 if not whole else 206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(whole) - 1}/{len(whole)}")
        self.send_header("ETag", hashlib.sha256(whole).hexdigest())
        self.send_header("X-Repo-Commit", files.DEFAULT_REVISION)
        self.send_header("Content-Length", str(len(whole) - start))
        self.end_headers()
        return whole[start:]

    def do_GET(self) -> None:
        body, fault = self.do_HEAD(), self.path.endswith(".onnx") and self.server.fault
        with suppress(ConnectionError):
            self.wfile.write(body[: len(body) // 2] if fault else body)
        if fault:
            self.server.halfway.set()
        if fault == "stall":
            self.server.released.wait()

    def log_message(self, *_: object) -> None:
        pass


def run(trial: Trial) -> Rows:
    mirror = trial.stack.enter_context(_Mirror())
    threading.Thread(target=mirror.serve_forever, daemon=True).start()
    trial.stack.callback(mirror.shutdown)
    trial.stack.callback(mirror.released.set)
    machine = trial.machine(model=True)
    cache = machine.home / "models"
    machine.env |= {"HF_HOME": str(cache), "HF_ENDPOINT": f"http://127.0.0.1:{mirror.server_port}"}
    call = trial.owner(machine).call

    mirror.fault = "stall"
    machine.run("remember", _NOTE)
    trial.check(mirror.halfway.wait(60), "the download never began")
    _by_keyword(trial, machine, "downloading")
    machine.kill_hub()

    mirror.fault = "hang up"
    machine.run("list")
    until(lambda: call("model")["state"] == "failed", 120)
    _by_keyword(trial, machine, "could not be downloaded")
    mirror.fault = ""
    _by_meaning(trial, machine)
    left = [path.name for path in cache.rglob("*.incomplete")]
    trial.check(not left, f"partial downloads are left: {left}")

    machine.run("stop")
    weights = next(cache.rglob("*.onnx")).resolve()
    weights.write_bytes(weights.read_bytes()[:5_000_000])
    machine.run("list")
    _by_meaning(trial, machine)
    yield (
        "Half a model: killed in the download, cut off, truncated on disk",
        "keyword search goes on and says why; the model is fetched again unasked",
    )


def _by_keyword(trial: Trial, machine: Machine, why: str) -> None:
    found = trial.owner(machine).call("search", query="sofa")
    trial.check([one["content"] for one in found["memories"]] == [_NOTE], "keyword search fails")
    trial.clear("a search", str(found.get("notes")), why)


def _by_meaning(trial: Trial, machine: Machine) -> None:
    call = trial.owner(machine).call
    found = until(lambda: call("search", query=_PARAPHRASE)["memories"], 120)
    trial.check(found[0]["content"] == _NOTE, "search by meaning is wrong")
