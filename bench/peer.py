"""mcp-memory-service, in an environment of its own. Run it only in a namespace without a network."""

import re
import subprocess
from pathlib import Path

from bench.stdio import Connection, ToolError
from hub.embedding import DEFAULT_MODEL

NAME = "mcp-memory-service"
_SETTINGS = {
    "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
    "MCP_MEMORY_USE_ONNX": "1",
    "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
    "MCP_MDNS_ENABLED": "false",
    "MCP_HTTP_ENABLED": "false",
    "MCP_BACKUP_ENABLED": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}


def install(folder: Path, python: str) -> None:
    """Needs the network. Its own model is the full-precision ONNX export of the hub's default."""
    from huggingface_hub import hf_hub_download

    if not (folder / "bin" / "memory").exists():
        subprocess.run([python, "-m", "venv", folder], check=True)
        packages = [f"{NAME}[sqlite]>=12.4,<13", "tokenizers<1"]
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *packages], check=True)
    (folder / "model").mkdir(exist_ok=True)
    for name in ("onnx/model.onnx", "tokenizer.json"):
        if not (link := folder / "model" / Path(name).name).exists():
            link.unlink(missing_ok=True)
            link.symlink_to(hf_hub_download(DEFAULT_MODEL, name))


def version(folder: Path) -> str:
    return next(folder.glob("lib/*/site-packages/mcp_memory_service-*.dist-info")).stem.partition("-")[2]


class Peer:
    def __init__(self, folder: Path, home: Path) -> None:
        self._command, self._home = [str(folder / "bin" / "memory"), "server"], home
        self._env = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(home), **_SETTINGS}
        model = home / ".cache" / "mcp_memory" / "onnx_models" / "all-MiniLM-L6-v2" / "onnx"
        model.parent.mkdir(parents=True, exist_ok=True)
        model.unlink(missing_ok=True)
        model.symlink_to(folder / "model")

    def connect(self, **settings: str) -> Connection:
        return Connection(self._command, self._home, self._env | settings)

    def fill(self, texts: list[str]) -> dict[str, str]:
        """Each text by its hash. By default the peer would refuse those that resemble another."""
        stored = {}
        with self.connect(MCP_SEMANTIC_DEDUP_ENABLED="false") as client:
            for text in dict.fromkeys(texts):
                stored |= dict.fromkeys(self._store(client, text), text)
        if len(set(stored.values())) < 0.98 * len(set(texts)):
            raise SystemExit(f"{NAME} stored only {len(stored)} of {len(texts)} texts.")
        return stored

    def search(self, client: Connection, query: str) -> list[str]:
        """The hits' hashes."""
        reply = client.call("memory_search", query=query, limit=10)
        if reply.startswith("Error"):
            raise ToolError(reply)
        return re.findall(r"^   Hash: ([0-9a-f]{64})$", reply, re.MULTILINE)

    def write(self, client: Connection, text: str) -> bool:
        return bool(self._store(client, text))

    def _store(self, client: Connection, text: str) -> list[str]:
        try:
            return re.findall(r"\b[0-9a-f]{64}\b", client.call("memory_store", content=text))
        except ToolError as error:
            if "duplicate" not in str(error).lower():
                raise
            return []
