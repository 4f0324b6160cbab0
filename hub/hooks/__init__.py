"""`hub hook`: runs on an AI tool's every step, so it loads little, ends soon, and never fails."""

import os
import sys
import threading
import time

from hub.home import paths
from hub.hooks import answers, payloads
from hub.hooks.sending import Sender

# Set in the hub's own environment, so that no tool that the hub starts feeds back into it.
SILENCER = "HUB_NO_HOOKS"
# Parsed, JSON can take thirty times its size.
MAX_INPUT = 16 * 1024 * 1024
_INPUT_PATIENCE = 3


def main(words: list[str]) -> None:
    """Does not return: a thread may still be waiting on the hub, and must not keep the agent waiting too."""
    client, home = _arguments(words)
    reply, stream, status = answers.written(client, {}), 1, 0
    try:
        reply = answers.written(client, _run(client, home, is_plugin="--plugin" in words))
    except answers.Stopped as reason:
        reply, stream, status = f"{reason}\n", 2, 2
    except BaseException as error:  # noqa: BLE001
        _lose(f"the hook failed ({type(error).__name__})")
    try:
        os.write(stream, reply.encode(errors="replace"))
    finally:
        os._exit(status)


def _arguments(words: list[str]) -> tuple[str, str]:
    """The client and the data folder. What a later release may add is passed over."""
    client = home = ""
    rest = iter(words)
    for word in rest:
        name, equals, value = word.partition("=")
        if name == "--home":
            home = value if equals else next(rest, "")
        elif not word.startswith("-"):
            client = client or word
    return client, home


def _run(client: str, home: str, is_plugin: bool) -> dict[str, object] | str:
    began = time.time()
    if home:
        os.environ["HUB_HOME"] = home
    data = _read()
    if os.environ.get(SILENCER) or data == b"":
        return {}
    if data is None or len(data) > MAX_INPUT:
        _lose("the tool's input was too large, or never ended")
        return {}
    try:
        report = payloads.read(client, data, began)
    except payloads.Unreadable as error:
        _lose(str(error))
        return {}
    if report is None:
        return {}
    if is_plugin:
        from hub.hooks import plugin

        if plugin.is_needless(report.name):
            return {}
    return answers.shape(report, *Sender(paths.data_folder(), report).make())


def _read() -> bytes | None:
    """None if the input does not end. All of it is read, or the tool would see a broken pipe."""
    chunks: list[bytes] = []

    def pump() -> None:
        size = 0
        try:
            while chunk := os.read(0, 1 << 16):
                if size <= MAX_INPUT:
                    chunks.append(chunk)
                    size += len(chunk)
        except OSError:
            pass  # There is no input.

    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(0, os.O_BINARY)
    reader = threading.Thread(target=pump, daemon=True)
    reader.start()
    reader.join(_INPUT_PATIENCE)
    data = b"".join(chunks)
    # A tool that has written its event but keeps the pipe open is still served.
    return None if reader.is_alive() and not data.rstrip().endswith(b"}") else data


def _lose(reason: str) -> None:
    try:
        from hub.sessions import spool

        spool.note_loss(paths.data_folder(), reason)
    except Exception:  # noqa: BLE001
        pass  # Nowhere is left to report it.
