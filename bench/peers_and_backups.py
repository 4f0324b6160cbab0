"""Measures a round between two hubs, a backup and a restore. Both hubs are in this process, on loopback TLS.

python -m bench.peers_and_backups [--sizes 1000 100000]
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median
from unittest.mock import patch

from bench.sync import _PASSPHRASE, synthetic, vocabulary
from hub import operations
from hub.model import Caller, Json
from hub.operations.oversight import backups
from hub.server.listener import HttpListener
from hub.server.options import Options
from hub.sync import peer

_CHANGES = 20
_LAN = Options(True, 0, {"lan": True, "lan_port": 0, "address": "127.0.0.1"})


def call(hub: operations.Hub, operation: str, **arguments: object) -> Json:
    return operations.run(hub, Caller("owner", "cli", "owner"), operation, arguments)


def cpu(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def rounds(first: operations.Hub, second: operations.Hub) -> dict[str, str]:
    post, moved = peer.Line._post, [0]

    def counted(line: peer.Line, nonce: str, body: bytes) -> tuple[int, bytes]:
        status, reply = post(line, nonce, body)
        moved[0] += len(body) + len(reply)
        return status, reply

    def one_round(expected: int) -> tuple[float, int]:
        moved[0], replies = 0, []
        seconds = cpu(lambda: replies.append(call(second, "sync.now")))
        if replies[0]["merged"] != expected:
            raise SystemExit("A round did not merge what it should.")
        return seconds, moved[0]

    with closing(HttpListener(first, _LAN)) as listener, patch.object(peer.Line, "_post", counted):
        address, code = listener.describe()["lan"]["urls"][0], call(first, "sync.invite")["code"]
        call(second, "sync.join", folder=address, code=code)
        words, costs = vocabulary(), {"A round with no change": [one_round(0) for _ in range(_CHANGES)]}
        for number in range(_CHANGES):
            call(first, "remember", content=" ".join(random.Random(number).sample(words, 50)))
            costs.setdefault("A round with one change", []).append(one_round(1))
    return {
        name: f"{median(seconds for seconds, _ in some) * 1000:.0f} ms, {median(n for _, n in some):,.0f} B"
        for name, some in costs.items()
    }


def measure(size: int, work: Path) -> dict[str, str]:
    here, there = work / "first", work / "second"
    here.mkdir()
    (here / "config.toml").write_text('[search]\nmodel = "none"\n')
    with closing(operations.Hub(str(here), "")) as first:
        call(first, "import", bundle=synthetic(size), passphrase=_PASSPHRASE)
        call(first, "sync.init")
    shutil.copytree(here, there)
    with closing(operations.Hub(str(here), "")) as first, closing(operations.Hub(str(there), "")) as second:
        rows = rounds(first, second)
        seconds = cpu(lambda: call(first, "backup"))
    rows["A backup"] = f"{seconds:.2f} s, {backups.listing(str(here))['backups'][0]['bytes'] / 1e6:.1f} MB"
    rows["A restore"] = f"{cpu(lambda: backups.restore(str(here))):.1f} s"
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000])
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as work:
            for name, cost in measure(size, Path(work)).items():
                print(f"{size:>9,} memories  {name:<26}{cost}", flush=True)


if __name__ == "__main__":
    main()
