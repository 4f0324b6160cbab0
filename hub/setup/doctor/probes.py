"""Runs what a client would run, in the environment that it gives."""

import json
import os
import queue
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO

from hub import __version__
from hub.errors import Unavailable
from hub.setup.install.clients import Host, Json

_PATIENCE = 30
_KEPT = (
    *("HOME", "LANG", "TMPDIR", "USER", "LOGNAME"),
    *("SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"),
)
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "hub-doctor", "version": __version__},
}

# Sends a message, and returns the reply to a request.
Send = Callable[[Json], object]


def server(host: Host, words: Sequence[str], environment: Mapping[str, str]) -> int:
    """Returns how many tools the server lists."""
    with tempfile.TemporaryFile() as errors:
        try:
            child = subprocess.Popen(
                words,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=host.home,
                env=environment,
                creationflags=_NO_WINDOW,
            )
        except (OSError, ValueError) as error:
            raise Unavailable(f"Cannot run {words[0]}: {getattr(error, 'strerror', error)}.") from error
        assert child.stdin and child.stdout
        requests, lines = child.stdin, queue.SimpleQueue[bytes]()
        threading.Thread(target=_pump, args=(child.stdout, lines), daemon=True).start()

        def send(message: Json) -> object:
            with suppress(OSError):  # That it has ended shows below.
                requests.write(json.dumps(message).encode() + b"\n")
                requests.flush()
            while "id" in message:
                if not (line := lines.get(timeout=_PATIENCE)):
                    errors.seek(0)
                    raise Unavailable(f"{words[0]} ended without an answer. {_last_line(errors.read())}")
                if "method" not in (reply := json.loads(line)):
                    return reply
            return None

        try:
            return _converse(send)
        except queue.Empty:
            raise Unavailable(f"{words[0]} did not answer in {_PATIENCE} s.") from None
        finally:
            child.kill()
            child.wait()
            with suppress(OSError):
                requests.close()


def address(host: Host, url: str, authorization: str) -> int:
    import ssl

    import httpx2

    headers = {"Authorization": authorization, "Accept": "application/json, text/event-stream"}

    def send(message: Json) -> object:
        response = client.post(url, json=message, headers=headers)
        if (status := response.status_code) >= 300:
            cure = "Make a token with `hub token create` there, and run `hub install --url` again."
            raise Unavailable(f"{url} answers HTTP {status}.", cure if status == 401 else "")
        return response.json() if "id" in message else None

    try:
        context = ssl.create_default_context()
        for name in ("NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"):
            if host.environment.get(name) and url.lower().startswith("https:"):
                context.load_verify_locations(host.environment[name])
        with httpx2.Client(verify=context, trust_env=False, timeout=10) as client:
            return _converse(send)
    except (OSError, httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Unavailable(
                f"The certificate of {url} is not trusted.",
                "Copy tls/cert.pem from the hub's data folder, and name it in NODE_EXTRA_CA_CERTS, or for "
                "Codex in CODEX_CA_CERTIFICATE.",
            ) from None
        # Its message would quote a malformed header, and so the token.
        cause = "its token is malformed" if isinstance(error, httpx2.LocalProtocolError) else error
        raise Unavailable(
            f"{url} does not answer ({cause}).", "Check that `hub serve --lan` runs there."
        ) from None


def hook(host: Host, command: str | Sequence[str], environment: Mapping[str, str]) -> None:
    """An empty event names nothing to store or recall."""
    try:
        done = subprocess.run(
            command,
            shell=isinstance(command, str),
            input=b"{}",
            capture_output=True,
            cwd=host.home,
            env=environment,
            timeout=_PATIENCE,
            creationflags=_NO_WINDOW,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"The hook does not run: {error}.") from error
    if done.returncode:
        raise Unavailable(f"The hook exits with {done.returncode}. {_last_line(done.stderr)}")


def _converse(send: Send) -> int:
    def ask(method: str, params: Json) -> Json:
        reply = send({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
        if not isinstance(reply, dict):
            raise TypeError
        if "error" in reply:
            raise Unavailable(f"`{method}` failed: {reply['error']['message']}")
        result: Json = reply["result"]
        return result

    try:
        ask("initialize", _HELLO)
        send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        names = [tool["name"] for tool in ask("tools/list", {})["tools"]]
        if "memory_search" in names:
            result = ask(
                "tools/call", {"name": "memory_search", "arguments": {"query": "hubdoctor", "limit": 1}}
            )
            if result.get("isError"):
                raise Unavailable(
                    f"A search failed: {result['content'][0]['text']}", "Cure that cause first."
                )
    except (json.JSONDecodeError, UnicodeDecodeError, LookupError, TypeError):
        raise Unavailable("The server's answer is not MCP.") from None
    return len(names)


def given(host: Host, inherits: bool, asked: object = ()) -> dict[str, str]:
    """What a client passes on: a terminal's all, or a few variables and those that the entry asks for."""
    if inherits:
        # The entry must name the data folder itself, for the terminals that do not.
        return {name: value for name, value in host.environment.items() if name != "HUB_HOME"}
    names = (*_KEPT, *(map(str, asked) if isinstance(asked, list) else ()))
    kept = {name: host.environment[name] for name in names if name in host.environment}
    path = os.path.join(kept.get("SYSTEMROOT", ""), "System32") if os.name == "nt" else "/usr/bin:/bin"
    return kept | {"PATH": path}


def _pump(source: IO[bytes], lines: "queue.SimpleQueue[bytes]") -> None:
    with source:
        for line in source:
            lines.put(line)
    lines.put(b"")


def _last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2][:300]
