"""What commands share: calling the hub, printing, asking and showing progress."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, BinaryIO, Literal

from hub import render, replies
from hub.cli import admission, options
from hub.cli.commands import Args
from hub.client import Client, typed
from hub.errors import InvalidInput
from hub.render import Json


@cache
def owner(channel: str = "cli") -> Client:
    """The owner's connection, which in an agent's shell the hub takes for that agent's."""
    return Client(caller(channel))


def caller(channel: str = "cli") -> Json:
    return {"channel": channel, "directory": working_folder(), **admission.caller}


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise InvalidInput(
            "The current folder no longer exists.", "Change to another and try again."
        ) from None


def show(args: Args, result: Mapping[str, Any], text: str) -> None:
    if args.json:
        print(json.dumps(result, ensure_ascii=not sys.stdout.isatty() and sys.platform == "win32"))
    else:
        print("\n".join(filter(None, [text, *render.notes(result)])))


@typed
def call(args: Args, operation: str, /, **arguments: Any) -> Json:
    """Calls an operation with the command's options for it. `arguments` come on top."""
    result: Json = owner().call(operation, **{**options.request(args, operation), **arguments})
    return result


def run(args: Args, operation: str, /, **arguments: Any) -> None:
    """Calls it likewise, and prints its reply as agents get it."""
    result = call(args, operation, **arguments)
    show(args, result, render.body(operation, result))


def say(text: str) -> None:
    """For the person, not for a pipe."""
    print(text, file=sys.stderr)


def table(titles: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "None.") -> str:
    cells = [[render.line("-" if cell in (None, "") else cell) for cell in row] for row in rows]
    if not cells:
        return empty
    cells.insert(0, [title.upper() for title in titles])
    widths = [max(len(row[column]) for row in cells) for column in range(len(titles))]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> str:
    print(question, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def confirm(args: Args, question: str) -> None:
    """Returns only on a yes."""
    if args.yes:
        return
    if not interactive():
        raise InvalidInput(f"{question} Nothing was changed.", "Add --yes to go ahead.")
    if ask(f"{question} [y/N]").lower() not in ("y", "yes"):
        raise InvalidInput("Nothing was changed.")


def previewed(args: Args, result: Mapping[str, Any], preview: str, question: str | Literal[0] | None) -> bool:
    """Shows what a command would do, and says whether to do it. No question means nothing to do."""
    if args.dry_run or not question:
        show(args, result, preview)
        return False
    if not args.yes:
        say("\n".join([preview, *render.notes(result)]))
    confirm(args, question)
    return True


def as_previewed(args: Args, result: Mapping[str, Any]) -> Json:
    """The argument that holds a call to its preview. With --yes, nobody has read one."""
    return {} if args.yes else {"previewed": result.get("preview")}


def read_secret(prompt: str) -> str:
    """Never from an argument, which would stay in the shell's history."""
    import getpass

    return (getpass.getpass(prompt) if interactive() else read_stdin()).strip()


def stdin() -> BinaryIO:
    if sys.stdin is None:
        raise InvalidInput("Standard input is closed.", "Pipe the text in.")
    if interactive():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        say(f"Reading what you type. End it with {end}.")
    return sys.stdin.buffer


def text_of(given: str) -> str:
    """A text argument, in which - stands for standard input."""
    return read_stdin() if given == "-" else given


def read_stdin() -> str:
    from hub.text import textfile
    from hub.vocabulary import MAX_REQUEST_BYTES

    data = stdin().read(MAX_REQUEST_BYTES + 1)
    if len(data) > MAX_REQUEST_BYTES:
        raise InvalidInput("The input is larger than 4 MiB.", "Send less `content`, or use `hub import`.")
    return textfile.decode(data, "The input")


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total). Only a terminal shows the bar."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def watch_download() -> None:
    """In a terminal, shows the model's first download. Ctrl-C or a stall goes on without it."""
    if sys.stderr.isatty() and owner().call("model")["state"] == "downloading":
        wait_for_model(vectors=False)


def wait_for_model(*, vectors: bool = True) -> replies.Model:
    """Waits for as long as there is progress, and returns the model's state."""
    try:
        _follow("Fetching the search model", _loading)
        if vectors:
            total = owner().call("model")["pending"]
            _follow("Indexing", lambda model: _indexing(model, total))
    except KeyboardInterrupt:
        say("The hub goes on with it in the background.")
    return owner().call("model")


def _loading(model: replies.Model) -> tuple[int, int] | None:
    return (
        (model["downloaded"], model["download_size"])
        if model["state"] in ("loading", "downloading")
        else None
    )


def _indexing(model: replies.Model, total: int) -> tuple[int, int] | None:
    return (total - model["pending"], total) if model["pending"] and not model["problem"] else None


def _follow(title: str, measure: Callable[[replies.Model], tuple[int, int] | None]) -> None:
    model = owner().call("model")
    if measure(model) is None:
        return
    with progress(title) as update:
        last, since, pause = None, time.monotonic(), 0.02
        while (now := measure(model)) is not None:
            if now != last:
                last, since = now, time.monotonic()
            elif time.monotonic() - since > (20 if model["state"] == "downloading" else 300):
                return
            update(*now)
            time.sleep(pause)
            pause = min(pause * 1.2, 0.5)
            model = owner().call("model")
