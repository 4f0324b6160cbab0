"""A bare MCP client over stdio. It adds next to nothing to a timing, and the same to every server's."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil


class ToolError(Exception):
    pass


class Connection:
    def __init__(self, command: list[str], home: Path, env: dict[str, str]) -> None:
        self._log, self._sent = home / "stderr.log", 0
        began = time.perf_counter()
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                command, cwd=home, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )
        client = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})
        if not self._ask("tools/list")["tools"]:
            raise SystemExit(f"{command[0]} lists no tools.")
        self.seconds_to_tools = time.perf_counter() - began

    def call(self, tool: str, **arguments: object) -> str:
        result = self._ask("tools/call", name=tool, arguments=arguments)
        text = "\n".join(part["text"] for part in result["content"])
        if result.get("isError"):
            raise ToolError(text)
        return text

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(3)
            self.process.kill()

    def _send(self, message: dict) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def _ask(self, method: str, **params: object) -> dict:
        self._sent += 1
        self._send({"id": self._sent, "method": method, "params": params})
        for line in self.process.stdout:
            if line.startswith(b"{") and (message := json.loads(line)).get("id") == self._sent:
                if "error" in message:
                    raise ToolError(message["error"])
                return message["result"]
        raise SystemExit(f"{self.process.args[0]} ended:\n{self._log.read_text(errors='replace')[-2000:]}")


def megabytes(pids: list[int]) -> float:
    """The resident memory of these processes and their children, each counted once."""
    parents = [psutil.Process(pid) for pid in pids]
    processes = {*parents, *(child for parent in parents for child in parent.children(recursive=True))}
    return sum(process.memory_info().rss for process in processes) / 1e6
