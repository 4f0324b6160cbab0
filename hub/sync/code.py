"""The pairing code: the sync key and a checksum, in a form that a person can type."""

import hashlib
import os
import re
from unicodedata import normalize

from hub.errors import InvalidInput

KEY_BYTES = 16
# Crockford's base 32, which has no letter that looks like a digit.
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_LOOKALIKES = str.maketrans("oil", "011")
# It lets the scrubber know a code. One that is typed without it is read too.
_PREFIX = "hubkey"
_LENGTH, _CHECK_BITS = 30, 22


def new_key() -> bytes:
    return os.urandom(KEY_BYTES)


def write(key: bytes) -> str:
    number = int.from_bytes(key) << _CHECK_BITS | _checksum(key)
    text = "".join(_ALPHABET[number >> 5 * place & 31] for place in reversed(range(_LENGTH)))
    return "-".join([_PREFIX, *(text[start : start + 5] for start in range(0, _LENGTH, 5))])


def read(text: str) -> bytes:
    """Case, spaces, quotes and dashes of any kind are ignored."""
    plain = re.sub(r"[\W_]", "", normalize("NFKC", text)).lower().removeprefix(_PREFIX).translate(_LOOKALIKES)
    if len(plain) == _LENGTH and set(plain) <= set(_ALPHABET):
        number = sum(_ALPHABET.index(letter) << 5 * place for place, letter in enumerate(reversed(plain)))
        key = (number >> _CHECK_BITS).to_bytes(KEY_BYTES)
        if number % (1 << _CHECK_BITS) == _checksum(key):
            return key
    raise InvalidInput(
        "That is not a pairing code, or it has a typing mistake.",
        "Nothing was changed. Give all that `hub sync invite` prints on the other machine.",
    )


def _checksum(key: bytes) -> int:
    return int.from_bytes(hashlib.sha256(key).digest()[:3]) >> 24 - _CHECK_BITS
