"""Files to import, and what a reader makes of one."""

import json

from hub import importers
from hub.importers.source import Source


def read(name, text, encoding="utf-8"):
    text = text if isinstance(text, str) else json.dumps(text)
    return importers.read(Source(name, data=text.encode(encoding)))[1]


def items(*arguments):
    return [item for _, item in read(*arguments).records]


def texts(*arguments):
    return [item["content"] for item in items(*arguments)]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
