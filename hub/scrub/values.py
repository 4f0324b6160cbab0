"""Tells a secret from a placeholder, a reference or a word, by the value alone."""

import binascii
import re
from itertools import pairwise

from hub.scrub.hit import MASK, Hit

_BLANKED = re.compile(r"(?i:x{6})|\*{3}|\.{3}|…|•|#{4}|_{4}|0{12}")
_INSTRUCTION = re.compile(
    r"(?i)(?:^|[^a-z0-9])(?:your|insert|replace|paste|placeholder|redacted|masked|change[-_]?(?:me|it|this))"
    r"(?:$|[^a-z0-9]|api|key|token|secret|pass|me$)|[-_ ]here$"
)
_REFERENCE = re.compile(
    r"""\\?\$(?:[{(].*|[A-Z_][A-Z0-9_]*(?:[/:.$-].*)?|[a-z_][A-Za-z_]*(?:(?:[.\[]|->).*)?|[0-9]|(?i:env):.*)
      | \{[{%].* | \{[\w.\[\]'"():!-]*\}? | [#%]\{.* | %\w+% | %(?:\(\w+\))?[sdvq] | @\w+@ | __\w+__
      | [a-z]\w*=\{.*
      | <[A-Za-z%<][\w .,:/|'=%<-]*>* | <[\w .-]+>.* | <\$\{.*
      | \[[A-Za-z _:-]+\]? | \([A-Za-z _-]+\)? | [:@!*&][a-z_]+
      | !(?:Ref|Sub|GetAtt) | [a-zA-Z][a-zA-Z0-9+]{1,20}://.*
      | projects/[\w-]+/(?:locations/[\w-]+/)?(?:secrets|keyRings)/.*
      | (?:arn|env|file|vault|ssm|secretsmanager):.*
      | ENC[\[(].* | (?:~|\.\.?)[/\\].* | [A-Za-z]:\\.* | (?:/[a-z.][a-z0-9_.-]*)+/?
      | /(?:Users|home|etc|var|opt|run|tmp|usr|mnt|srv|root|path)/.*
      | (?:[a-z][a-z_.-]*/)+[a-z][a-z_.-]*[0-9]?
      | [\w./-]+\.(?:pem|key|crt|json|ya?ml|toml|txt|env|jks|jceks|p12|pfx|xml|conf|ini|md|py
                  |[jt]s|java|sh)(?::\d+)?
      | v?\d+(?:\.\d+){1,3}(?:[-+][\w.]+)? | [~^<>=]=?\d+(?:\.[\dx*]+)+ | \d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?
    """,
    re.VERBOSE | re.DOTALL,
)
_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_HEX = re.compile(r"[0-9a-f-]{16,}|[0-9A-F-]{16,}")
# Each letter with those that commonly follow it: 97% of the pairs in the words of Python's standard library.
_FOLLOWERS = (
    "abcdfgiklmnprstuvxy baceijlorsuy cacehiklortu dadeilorsu eabcdefgilmnpqrstvwxy faefilortu gaehilnorsu "
    "haeiort iabcdefglmnoprstvxz je keis ladefilopstuy mabeimopsu nacdefgiklnostuvy oabcdefgiklmnoprstuvw "
    "paeiloprstuy qu racdefgiklmnoprstuy sacehiklopstuwy tacdefhiloprstuwy uabcdefgilmnprst vaei waehinors "
    "xaceipt yipst ze"
)
_COMMON_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[1:])
_LOGIN = re.compile(
    rb'(?i)://[^\s:/]{0,100}:[^\s@/]{3,200}@|(?:password|secret|token|"auth)"? ?[:=] ?"?[^\s"]{4}'
)


def words(name: str) -> list[str]:
    """`dbPassword2` and `DB_PASSWORD_2` give the same three."""
    return [piece.lower() for piece in _PIECES.findall(name)]


def is_placeholder(value: str) -> bool:
    value = value[:200]
    return bool(
        value.startswith((MASK, "[REDACTED"))
        or len(set(value)) < 3
        or _REFERENCE.fullmatch(value)
        or _BLANKED.search(value)
        or _INSTRUCTION.search(value)
    )


def is_hex(value: str) -> bool:
    return _HEX.fullmatch(value) is not None


def looks_random(value: str) -> bool:
    """Words and identifiers keep to common letter pairs, and seldom change case or turn to digits."""
    value = value[:80]
    if is_hex(value):
        return True
    pairs = 0
    odd = 0.0
    for first, second in pairwise(value):
        if not (first.isalnum() and second.isalnum()) or (first.isdigit() and second.isdigit()):
            continue
        pairs += 1
        if first.isdigit() or second.isdigit():
            odd += 1
        elif first.islower() and second.isupper():
            odd += 0.8
        else:
            odd += (first + second).lower() not in _COMMON_PAIRS
    # A long random string seldom scores under 0.5, so there the bar can be low.
    return pairs >= 6 and odd / pairs >= (0.3 if pairs >= 18 else 0.4)


def filled(hit: Hit) -> bool:
    """Not a blank such as `ghp_xxxxxxxx` or `sk-your-key-here`."""
    value = hit.value
    return not (_BLANKED.search(value) or _INSTRUCTION.search(value))


def random(hit: Hit) -> bool:
    """Judges the group `body`, if the pattern has one, so that a wordy prefix does not count."""
    return filled(hit) and looks_random(hit.groups.get("body") or hit.value)


def _decode(value: str) -> bytes:
    try:
        return binascii.a2b_base64(value + "==")
    except ValueError:
        return b""


def basic_auth(hit: Hit) -> bool:
    """Base64 of `user:password`."""
    plain = _decode(hit.value).decode(errors="replace")
    return ":" in plain and plain.rstrip("\n").isprintable() and "\ufffd" not in plain


def encoded_key(hit: Hit) -> bool:
    """Base64 of a key file, as kubeconfig and CI variables hold."""
    return b"PRIVATE KEY" in _decode(hit.value[:800])


def encoded_login(hit: Hit) -> bool:
    """Base64 of a URL or of settings with a password in them."""
    return _LOGIN.search(_decode(hit.value[:4000])) is not None


def key_body(hit: Hit) -> bool:
    """Key material, and not talk about a key block's first and last lines."""
    if hit.groups.get("footer", "") is None:
        return False
    runs = re.findall(r"[A-Za-z0-9+/]{16,}", hit.value)
    return "short" in hit.groups or any(
        len(run) > 40 or (looks_random(run) and not is_hex(run)) for run in runs
    )
