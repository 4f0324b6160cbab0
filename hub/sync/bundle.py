"""The bundle: entries as JSON Lines, plain or compressed and sealed. docs/formats.md is its specification."""

import gzip
import hashlib
import json
import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from unicodedata import normalize

from cryptography.cobblestone import Cobblestone128Decryptor, Cobblestone128Encryptor
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from hub.errors import InvalidInput
from hub.model import BODIES, Entry, to_json
from hub.text import textfile
from hub.vocabulary import BUNDLE_FORMAT, BUNDLE_MAGIC, MAX_NESTING, is_deeper

VERSION = 1
MAX_PLAIN_BYTES = 1024 * 1024 * 1024
MAX_LINE_BYTES = 8 * 1024 * 1024
# Room for the entry and its body around the deepest value that a hub takes.
MAX_ENTRY_NESTING = 2 * MAX_NESTING

_PASSPHRASE, _SYNC_KEY = 1, 2
# Magic, version, key mode, salt, then Argon2id's memory (KiB), passes and lanes.
_HEADER = struct.Struct(">8sBB16sIBB")
# Magic, version, key mode and key id.
_KEYED_HEADER = struct.Struct(">8sBB8s")
_COSTS = (64 * 1024, 3, 4)
_MOST_COSTS = (256 * 1024, 10, 16)
_COPY_AGAIN = "Nothing was changed. Copy or export the file again."


def encode(entries: Iterable[Entry]) -> bytes:
    lines = [to_json(entry.dump()) for entry in entries]
    # The count shows a plain file that was cut at a line's end.
    header = json.dumps({"format": BUNDLE_FORMAT, "version": VERSION, "entries": len(lines)})
    return "\n".join([header, *lines, ""]).encode()


def seal(plain: bytes, passphrase: str) -> bytes:
    salt = os.urandom(16)
    header = _HEADER.pack(BUNDLE_MAGIC, VERSION, _PASSPHRASE, salt, *_COSTS)
    return _encrypt(plain, _stretch(passphrase, salt, *_COSTS), header)


def seal_with_key(plain: bytes, key: bytes) -> bytes:
    header = _KEYED_HEADER.pack(BUNDLE_MAGIC, VERSION, _SYNC_KEY, bytes.fromhex(key_id(key)))
    return _encrypt(plain, key, header)


def key_id(key: bytes) -> str:
    """Tells keys apart. They are random, so it gives nothing away."""
    return hashlib.sha256(b"memory-hub key id" + key).hexdigest()[:16]


def is_sealed(data: bytes) -> bool:
    return data.startswith(BUNDLE_MAGIC)


def sealed_by(data: bytes) -> str | None:
    """The id of the sync key that sealed it, or None if a passphrase did."""
    if not BUNDLE_MAGIC.startswith(data[: len(BUNDLE_MAGIC)]):
        raise InvalidInput("The bundle's header is damaged.", _COPY_AGAIN)
    if len(data) < _KEYED_HEADER.size:
        raise _cut_short()
    _, version, mode, id = _KEYED_HEADER.unpack_from(data)
    if version != VERSION or mode not in (_PASSPHRASE, _SYNC_KEY):
        raise _newer()
    return id.hex() if mode == _SYNC_KEY else None


def unseal(data: bytes, passphrase: str) -> bytes:
    if sealed_by(data):
        raise InvalidInput("The bundle is sealed with a sync key.", "Open it on a machine that has joined.")
    if len(data) < _HEADER.size:
        raise _cut_short()
    _, _, _, salt, *costs = _HEADER.unpack_from(data)
    if (
        not all(0 < cost <= most for cost, most in zip(costs, _MOST_COSTS, strict=True))
        or costs[0] < 8 * costs[2]
    ):
        raise InvalidInput("The bundle's header is damaged.", _COPY_AGAIN)
    try:
        return _decrypt(data, _stretch(passphrase, salt, *costs), _HEADER.size)
    except InvalidTag:
        raise InvalidInput(
            "The passphrase is wrong, or the file is damaged.",
            "Nothing was changed. Check the passphrase; if it is right, copy the file again.",
        ) from None


def unseal_with_key(data: bytes, key: bytes) -> bytes:
    if sealed_by(data) != key_id(key):
        raise InvalidInput(
            "The bundle is not sealed with this machine's sync key.",
            "Nothing was changed. If the key was replaced, run `hub sync join` with the new code.",
        )
    try:
        return _decrypt(data, key, _KEYED_HEADER.size)
    except InvalidTag:
        raise InvalidInput("The bundle is cut short or damaged.", _COPY_AGAIN) from None


def decode(plain: bytes) -> list[Entry]:
    """Checks the whole bundle, so that a bad one is refused before anything is merged."""
    lines = _lines(textfile.decode(plain, "The export"))
    _, header = next(lines, (0, None))
    if not isinstance(header, dict) or header.get("format") != BUNDLE_FORMAT:
        raise InvalidInput("The file is not a hub export.", "Make one with `hub export FILE`.")
    if header.get("version") != VERSION:
        raise _newer()
    entries = [_entry(number, value) for number, value in lines]
    if len(entries) != header.get("entries"):
        raise InvalidInput("The export does not hold as many entries as its first line says.", _COPY_AGAIN)
    return entries


def _lines(text: str) -> Iterator[tuple[int, object]]:
    for number, line in textfile.lines(text):
        if len(line) > MAX_LINE_BYTES:
            raise InvalidInput(f"Line {number} of the export is longer than 8 MiB.", _COPY_AGAIN)
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            raise InvalidInput(f"The export is damaged at line {number}.", _COPY_AGAIN) from None


def _entry(number: int, value: object) -> Entry:
    if is_deeper(value, MAX_ENTRY_NESTING):
        raise InvalidInput(f"Line {number} of the export is nested too deeply.", _COPY_AGAIN)
    try:
        entry = Entry.model_validate(value)
        if entry.body is not None and entry.slot in BODIES:
            BODIES[entry.slot].model_validate(entry.body)
        to_json(value).encode()
    except ValueError:
        raise InvalidInput(f"Line {number} of the export is not a valid entry.", _COPY_AGAIN) from None
    return entry


def _stretch(passphrase: str, salt: bytes, memory: int, passes: int, lanes: int) -> bytes:
    # Systems differ in how they compose accented letters.
    secret = normalize("NFC", passphrase).encode()
    return Argon2id(salt=salt, length=16, iterations=passes, lanes=lanes, memory_cost=memory).derive(secret)


def _encrypt(plain: bytes, key: bytes, header: bytes) -> bytes:
    encryptor = Cobblestone128Encryptor(key, header)
    return header + encryptor.update(gzip.compress(plain, 6, mtime=0)) + encryptor.finalize()


def _decrypt(data: bytes, key: bytes, header_size: int) -> bytes:
    decryptor = Cobblestone128Decryptor(key, data[:header_size])
    # `update` releases the early chunks of a truncated file, so nothing is used before `finalize`.
    return _inflate(decryptor.update(data[header_size:]) + decryptor.finalize())


def _inflate(packed: bytes) -> bytes:
    # gzip ends with the unpacked size. No more than that is unpacked, so a false one gains nothing.
    size = int.from_bytes(packed[-4:], "little")
    if size > MAX_PLAIN_BYTES:
        raise InvalidInput("The bundle unpacks to more than 1 GiB.", "Export one project at a time.")
    inflater = zlib.decompressobj(wbits=31)
    with suppress(zlib.error):
        plain = inflater.decompress(packed, size + 1)
        if inflater.eof:
            return plain
    raise InvalidInput("The bundle's contents are damaged.", _COPY_AGAIN)


def _cut_short() -> InvalidInput:
    return InvalidInput("The bundle is cut short.", _COPY_AGAIN)


def _newer() -> InvalidInput:
    return InvalidInput(
        "The bundle was made by a newer hub, or its header is damaged.",
        "Nothing was changed. Upgrade hub on this machine and try again.",
    )
