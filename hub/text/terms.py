"""Text to index terms. The analysis is ours, so that SQLite and PostgreSQL index the same terms.

A term holds only lower-case ASCII letters, digits and non-ASCII characters.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

_LONGEST_TERM = 120
_LONGEST_TAIL = 4

# Scripts without spaces between words: Thai, Lao, Myanmar, Khmer, kana, Han. Hangul glues its particles on.
UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uac00-\ud7af\U00020000-\U0003134f"
)
# `\w` leaves out the vowel signs of Indic scripts.
_WORD = rf"(?:[^\W{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({_WORD}(?:(?:[-.'@]|[/\\:]+\.?){_WORD})*)")
_SYMBOL_NAME = re.compile(r"(?<![A-Za-z0-9])([A-Za-z]\+\+|[CFcf]#)(?![A-Za-z])")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u00ad\u200c\u200d\ufe00-\ufe0f]")
_PLAIN = str.maketrans("’ʼ‐øØłŁđĐı", "''-oOlLdDi") | str.maketrans(
    {"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"}
)
_CLITIC = re.compile(r"'(?:s|d|m|ll|re|ve)\b", re.IGNORECASE)
# From the loosest joint to the tightest: path, dotted name, hyphen, snake_case, camelCase.
_JOINTS = (
    re.compile(r"[/\\:@]+"),
    re.compile(r"\."),
    re.compile("-"),
    re.compile("_+"),
    re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"),
    re.compile(r"(?<=[A-Za-z]{3})(?=\d+$)"),
)
_CODE_JOINT = re.compile(r"[^_][_/\\:]+[^_]")
_IDENTIFIER = re.compile(r"\d|[a-z][A-Z]|[_/\\:@]|\w\w\.\w|^[A-Z]{5,}$")
_LINE_NUMBER = re.compile(r"(?<=[A-Za-z])(?::\d+){1,2}$")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[-./\\:@_]+(?=\d)")
_PUNCTUATION = re.compile(r"[-./\\:@_]")

_STOP_WORDS = """
a about after again all also am an and any are arent as at be because been before being both but by can cant
could couldnt did didnt do does doesnt doing dont during each for from had has have having he her here hers
herself him himself his how i if in into is isnt it its itself just may me might more most much must my myself
no nor not of on or other our ours ourselves own s same shall she should shouldnt so some such t than that the
their theirs them themselves then there these they this those through to too until us very was wasnt we were
werent what when where which while who whom whose why will with wont would wouldnt you your yours yourself
ll re ve
"""
_STOP = frozenset(_STOP_WORDS.split())

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def index_terms(text: str) -> list[str]:
    """Every term of a text, with repeats."""
    terms: list[str] = []
    for unspaced, token in _tokens(text):
        if unspaced:
            terms += unspaced
            terms += _pairs(unspaced)
        else:
            terms += _analyse(token)
    return terms


def query_terms(text: str) -> list[str]:
    """The distinct terms to look for. Stop words count only in a query that has nothing else."""
    return list(_query_terms(text))


# Each step of one search asks.
@lru_cache(maxsize=4)
def _query_terms(text: str) -> tuple[str, ...]:
    return tuple(content_terms(text) or dict.fromkeys(index_terms(text)))


def content_terms(text: str) -> list[str]:
    """The distinct terms of a text, without its stop words."""
    terms: list[str] = []
    for unspaced, token in _tokens(text):
        if unspaced:
            terms += _pairs(unspaced) or [unspaced]
        elif not is_stop_word(token):
            parts = _analyse(token)
            terms += parts if len(parts) == 1 else [part for part in parts if part not in _STOP]
    return list(dict.fromkeys(terms))


def is_stop_word(word: str) -> bool:
    return word.casefold() in _STOP


def identifiers(text: str) -> list[str]:
    """The whole term of each identifier, path, error code or ticket number in a text."""
    return list(dict.fromkeys(_whole(token) for _, token in _tokens(text) if _is_identifier(token)))


def _is_identifier(token: str) -> bool:
    return len(token) >= 3 and bool(_IDENTIFIER.search(token) and _whole(token))


def folded(text: str) -> str:
    """Without accents."""
    if text.isascii():
        return text
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", text).translate(_PLAIN)


def _tokens(text: str) -> list[tuple[str, str]]:
    text = folded(text)
    text = _SYMBOL_NAME.sub(
        lambda name: name[1].lower().replace("++", "plusplus ").replace("#", "sharp "), text
    )
    found = _TOKEN.findall(_CLITIC.sub("", text))
    return [(unspaced, token.replace("'", "")) for unspaced, token in found]


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _analyse(token: str) -> tuple[str, ...]:
    # Long tokens are hashes and blobs, which would only bloat the cache.
    return _remembered(token) if len(token) <= 40 else tuple(dict.fromkeys(_parts(token, 0)))


@lru_cache(maxsize=20_000)
def _remembered(token: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_parts(token, 0)))


def _parts(token: str, level: int) -> Iterator[str]:
    if token.isalpha() and (token.islower() or token.istitle()) and token.isascii():
        # Most words have no joint to look for.
        yield _stem(token.lower()[-_LONGEST_TERM:])
        return
    whole = _whole(token)
    if not whole:
        return
    if not _CODE_JOINT.search(token):
        yield _stem(whole)
    if _is_identifier(token):
        yield whole  # unstemmed, or `get_user` and `get_users` would be one name
    if place := _LINE_NUMBER.search(token):
        yield from _parts(token[: place.start()], level)
    for depth in range(level, len(_JOINTS)):
        pieces = _JOINTS[depth].split(token)
        if len(pieces) == 1:
            continue
        if depth < 2:  # people shorten paths and dotted names from the left
            for length in range(2, min(len(pieces), _LONGEST_TAIL + 1)):
                if tail := _whole("/".join(pieces[-length:])):
                    yield tail
        for piece in pieces:
            yield from _parts(piece, depth + 1)
        return


def _whole(token: str) -> str:
    if token.isalnum():
        return token.casefold()[-_LONGEST_TERM:]
    # The mark between digits keeps 3.12 and 3.1.2 apart.
    return _PUNCTUATION.sub("", _BETWEEN_DIGITS.sub("x", token)).casefold()[-_LONGEST_TERM:]


def _stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))
