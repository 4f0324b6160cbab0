"""One request to an LLM: Anthropic's API, Ollama, or an OpenAI-compatible endpoint."""

import ipaddress
import json
import os
import time
from typing import Any
from urllib.parse import urlsplit

from hub.errors import HubError, Unavailable
from hub.home.config import DistilSettings
from hub.text import textfile

_URLS = {
    "anthropic": "https://api.anthropic.com",
    "ollama": "http://127.0.0.1:11434",
    "openai": "https://api.openai.com/v1",
}
_KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
_MOST_TOKENS = 4000
# The characters of a session in one request. A model on this machine has a small context.
_ROOM, _LOCAL_ROOM = 150_000, 24_000
_CUT_OFF = ("max_tokens", "length", "model_context_window_exceeded")
_LARGEST_REPLY = 1 << 20
_CHECK = "Check [distil] in config.toml."


class Failure(Unavailable):
    """Its message never quotes the provider's reply, which may repeat the key or the input."""

    def __init__(self, message: str, hint: str = "", wait: float = 0) -> None:
        super().__init__(message, hint)
        # The seconds for which the provider asked to be left alone.
        self.wait = wait


def address(settings: DistilSettings) -> str:
    return (settings.url or _URLS[settings.llm]).rstrip("/")


def room(settings: DistilSettings) -> int:
    is_small = settings.llm == "ollama" or (settings.llm == "openai" and _is_local(address(settings)))
    return _LOCAL_ROOM if is_small else _ROOM


def key_of(settings: DistilSettings) -> str:
    """A provider's usual variable is read only for that provider's own address."""
    variable = settings.key_env or ("" if settings.url else _KEY_VARIABLES.get(settings.llm, ""))
    try:
        if settings.key_file:
            key = textfile.read_text(os.path.expanduser(settings.key_file), 10_000).strip()
        else:
            key = os.environ.get(variable, "").strip()
    except HubError as error:
        raise Failure(error.message, "Correct `key_file` under [distil].") from None
    if (variable or settings.key_file) and not (key and key.isascii() and key.isprintable()):
        raise Failure(
            f"There is no API key in {settings.key_file or f'the variable {variable} of the hub'}.",
            "Put the key alone in a file, and name it in `key_file` under [distil].",
        )
    if key and not address(settings).startswith("https:") and not _is_local(address(settings)):
        raise Failure(
            "The API key would cross the network unencrypted.", "Use an https `url` under [distil]."
        )
    return key


def complete(settings: DistilSettings, key: str, instructions: str, text: str) -> str:
    """The model's answer."""
    body: dict[str, Any] = {"model": settings.model, "messages": [{"role": "user", "content": text}]}
    if settings.llm == "anthropic":
        path, headers = (
            "/v1/messages",
            {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {}),
        )
        body |= {"system": instructions, "max_tokens": _MOST_TOKENS}
    else:
        path, headers = "/chat/completions", {"Authorization": f"Bearer {key}"} if key else {}
        # Compatible servers disagree about every optional field, so none is sent.
        body["messages"].insert(0, {"role": "system", "content": instructions})
    if settings.llm == "ollama":
        path = "/api/chat"
        options = {"temperature": 0, "num_ctx": 16_384, "num_predict": _MOST_TOKENS}
        # A thinking model could spend all its tokens before it answers.
        body |= {"stream": False, "think": False, "format": "json", "options": options}
    data = _post(address(settings) + path, headers, body, settings.timeout)
    try:
        reply = json.loads(data)
        choice = reply["choices"][0] if settings.llm == "openai" else reply
        if any(choice.get(name) in _CUT_OFF for name in ("stop_reason", "done_reason", "finish_reason")):
            raise Failure(
                "The LLM reached its limit of tokens before it had answered.",
                "Choose a `model` that thinks less, or one with a larger context.",
            )
        if settings.llm == "anthropic":
            return "".join(block["text"] for block in reply["content"] if block["type"] == "text")
        return "".join(choice["message"]["content"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Failure(f'The reply does not have the form of `llm = "{settings.llm}"`.', _CHECK) from None


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _post(url: str, headers: dict[str, str], body: dict[str, Any], timeout: float) -> bytes:
    # Imported late, since most hubs never call an LLM.
    import httpx2

    late = Failure(f"The LLM did not answer within {timeout:g} seconds.", "Raise `timeout` under [distil].")
    deadline, data = time.monotonic() + timeout, b""
    try:
        # Redirects are not followed, and a proxy never sees what was meant for this machine.
        with (
            httpx2.Client(timeout=timeout, trust_env=not _is_local(url)) as client,
            client.stream("POST", url, headers=headers, json=body) as response,
        ):
            if response.status_code != 200:
                raise _refusal(response.status_code, response.headers.get("retry-after", ""))
            for chunk in response.iter_bytes():
                data += chunk
                if time.monotonic() > deadline:
                    raise late
                if len(data) > _LARGEST_REPLY:
                    raise Failure("The LLM's reply is larger than 1 MiB.", _CHECK)
    except httpx2.TimeoutException:
        raise late from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Failure(f"The LLM cannot be reached ({type(error).__name__}).", _CHECK) from None
    return data


def _refusal(status: int, retry_after: str) -> Failure:
    if status == 429 or status >= 500:
        wait = float(retry_after) if retry_after.isdecimal() else 0
        return Failure(f"The LLM is rate-limited or overloaded (HTTP {status}).", wait=wait)
    hint = "Check the API key." if status in (401, 403) else "Check `url` and `model` under [distil]."
    return Failure(f"The LLM refused the request (HTTP {status}).", hint)
