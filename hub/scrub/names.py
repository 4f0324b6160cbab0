"""Judges values that have no format of their own, by the name they are given and how they are written.

A pattern says how name and value are joined with one of these groups: `assign` (`=`, `:`, a tag or a pair),
`verb` (prose) or `gap` (white space alone). It gives the opening quote as `quote`.
"""

import re

from hub.scrub.hit import Hit
from hub.scrub.values import is_hex, is_placeholder, looks_random, words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PASSWORD = re.compile(
    r"(?:passw(?:or)?d|passwort|passphrase|passcode|pwd)s?$|^(?:db|key|store|ssh|smtp|admin|root|user)?(?:pass|pw)$"
)
_CREDENTIAL = re.compile(
    r"(?:token|secret|credential|(?:api|access|secret|auth|private|app|master)key)s?$|^(?:creds|bearer)$"
)
# May follow the telling word. Any other makes the name about something else, as in `password_file`.
_QUALIFIERS = _set(
    "value val string str plain plaintext raw base b hex encoded prod production staging stage dev test live "
    "old new current primary secondary backup admin root confirm confirmation hash data phrase"
)
_SECRET_KEYS = _set(
    "api access secret private auth app application master encryption signing sign license licence account "
    "shared subscription client consumer service admin session hmac jwt aes crypto deploy write role storage "
    "webhook ingest integration functions recovery unseal preshared"
)
_NOT_SECRET = _set(
    "public pub publishable page next continuation pagination cancellation cancel sync resume idempotency "
    "max min num total eos bos pad unk design has is use require allow show hide skip ask prompt forgot "
    "primary foreign partition sort cache row object host gpg pgp ssh routing"
)
_NOT_A_PASS = _set("first second third last one two single multi render compiler tests must should will to")
# What stands where a password would, in schemas, signatures, messages and manuals.
_STOCK = _set(
    "null none nil nan undefined true false yes empty blank unset default required optional hidden string str "
    "text bytes char varchar int integer number bool boolean any object secretstr securestring password "
    "passwd pass pwd passphrase secret token key value example sample dummy todo tbd fixme unknown invalid "
    "incorrect wrong missing expired changed same see above below ask prompt enabled disabled encrypted "
    "hashed plain plaintext unchanged failed error denied input self this new await read write include omit "
    "auto random generated sensitive removed not the and bcrypt scrypt argon2 argon2id argon2i pbkdf2 "
    "inherit stdin env file"
)
_SENTENCE = _set(
    "password passphrase the your a an is are must should enter please not be to of in for or and"
)
_TERM = re.compile(
    r"(?i)(?:sha|md|aes|rsa|base|utf|pbkdf|argon|oauth|pkcs|tls|ssl|[hre]s|ed|x|u?int|ipv|https?|ec|s|k|v|rc|log"
    r"|iso|rfc|cve|python)-?[0-9]{1,5}(?:[-_/.]?[a-z]+[0-9]{0,3}){0,3}|[0-9]+\+?-?(?:[a-z]{1,2}|bits?|bytes?"
    r"|char\w*|digits?|days?|hours?|min\w*|password|fa)(?:-[a-z]+)*|[0-9]{1,3}-[0-9]{1,3}|(?-i:[A-Z]{2,12}-[0-9]+)"
)
_CODE = re.compile(
    r"[A-Za-z_$][A-Za-z_$]*[0-9]{0,3}[A-Za-z_]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*"
    r"(?:(?:[(\[]|<[A-Za-z])(?:[\w.,$()\[\]<>?=/*-]*))?[!?]?"
)
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_DOTTED = re.compile(r"[a-z][a-z0-9]{0,11}(?:[.][A-Za-z][A-Za-z_-]*[0-9]?[a-z]*){2,}")
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
_LINE_END = re.compile(r"[ \t]*(?:$|[\r\n]|\\[rn]|#)")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}


class _Name:
    """The whole identifier around the keyword, and what leads up to it."""

    def __init__(self, hit: Hit) -> None:
        before = hit.text[max(0, hit.origin - 60) : hit.origin]
        self.lead = before.rstrip(_NAME_CHARACTERS)
        self.text = before[len(self.lead) :] + (hit.groups["name"] or "")
        self.words = words(self.text)
        while self.words and (self.words[-1] in _QUALIFIERS or self.words[-1].isdigit()):
            self.words.pop()
        self.last = self.words[-1] if self.words else ""

    @property
    def previous(self) -> str:
        if len(self.words) > 1:
            return self.words[-2]
        return "".join(words(self.lead[-20:])[-1:]) if self.lead.endswith(" ") else ""

    @property
    def is_flag(self) -> bool:
        return self.text.startswith("-")

    @property
    def starts_line(self) -> bool:
        return not self.lead.rpartition("\n")[2].strip(" \t-*")


def _trim(hit: Hit) -> str:
    """An unquoted value stops before the punctuation of the sentence or code around it."""
    value = hit.value
    if not hit.groups.get("quote"):
        for _ in range(8):
            last = value[-1:]
            unopened = last in _CLOSERS and value.count(last) > value.count(_CLOSERS[last])
            if value.endswith("**") and "**" in hit.before(80):
                value = value[:-2]
            elif (last and last in ".,;:" and not value.endswith("...")) or unopened:
                value = value[:-1]
            else:
                break
        hit.end = hit.start + len(value)
    return value[:200]


def _is_reference(hit: Hit, value: str) -> bool:
    if is_placeholder(value) or value.lower() in _STOCK:
        return True
    if _CONSTANT.fullmatch(value) or _DOTTED.fullmatch(value):
        return not (len(value) > 15 and looks_random(value))
    if hit.groups.get("quote"):
        return "${" in value or "{{" in value
    code = _CODE.fullmatch(value)
    if not code or not any(mark in value for mark in (".", "::", "->", "(", "[", "<")):
        return False
    # `self.token` and `get_key(` are code; `Winter.2x` and `aQ(7xZp` only parse as code.
    head = re.split(r"[(\[<]", value)[0]
    if head != value:
        return (value[-1] in "([)]>" or hit.after(1) in ("'", '"', ",")) and not looks_random(head)
    return not looks_random(value) and (value[0].islower() or not value[-1].isdigit())


def _is_mixed(value: str) -> bool:
    """Has what words lack: a digit or a symbol among the letters."""
    if _TERM.fullmatch(value) and len(value) < 24:
        return False
    symbols = re.search(r"[0-9!@#$%^&*+=~]", value.rstrip("!?").strip("*"))
    return bool(symbols and any(map(str.isalpha, value))) or (len(value) >= 12 and looks_random(value))


def _is_setting(hit: Hit, name: _Name, value: str) -> bool:
    """A plain word counts only where a setting is written: an env file, a flag, a line of YAML."""
    link = hit.groups.get("assign") or ""
    if link.startswith((">", "<")):
        return True
    if link == "=" and (name.text.isupper() or name.is_flag or name.lead.endswith((";", "?", "&"))):
        return True
    if set(words(value)) & _STOCK and (":" not in link or not value.isalpha() or not value.islower()):
        return False  # `password = user_password`
    return name.starts_line and not value.istitle() and _LINE_END.match(hit.text, hit.end) is not None


def password(hit: Hit) -> bool:
    """For a place that only a password takes, such as after `user:` in a URL."""
    value = hit.value[:200]
    return not (is_placeholder(value) or value.lower() in _STOCK or _CONSTANT.fullmatch(value))


def named_password(hit: Hit) -> bool:
    name = _Name(hit)
    if not _PASSWORD.search(name.last) or name.text in ("PWD", "OLDPWD", "NOPASSWD"):
        return False
    if name.lead.endswith("/") and name.text == "passwd":
        return False
    if len(name.words) > 1 and name.previous in _NOT_SECRET - {
        "ssh",
        "gpg",
        "pgp",
        "primary",
        "cache",
        "host",
    }:
        return False
    value = _trim(hit)
    if len(value) < 4 or _is_reference(hit, value):
        return False
    quoted = bool(hit.groups.get("quote"))
    if " " in value and (value != value.strip() or _SENTENCE & set(words(value)) or value.endswith(":")):
        return False
    told = hit.groups.get("assign") or (hit.groups.get("gap") and name.is_flag)
    if name.last in ("pass", "pw") and not (told and len(name.words) > 1):  # Also a verb, and a test result.
        return name.previous not in _NOT_A_PASS and bool(told) and len(value) >= 6 and _is_mixed(value)
    if name.previous in _NOT_A_PASS and name.last == "pass":
        return False
    if hit.groups.get("assign"):
        return quoted or value.isdigit() or _is_mixed(value) or _is_setting(hit, name, value)
    if told:
        return quoted or value.isdigit() or _is_mixed(value)
    if hit.groups.get("verb"):
        literal = quoted and hit.groups["quote"] != "`" and not _TERM.fullmatch(value)
        return literal or (len(value) >= 6 and (value.isdigit() or _is_mixed(value)))
    return len(value) >= 6 and " " not in value and _is_mixed(value)


def named_credential(hit: Hit) -> bool:
    name = _Name(hit)
    if name.last in ("key", "keys"):
        certain = name.previous in _SECRET_KEYS
    elif _CREDENTIAL.search(name.last):
        certain = True
    elif name.last in ("auth", "authorization", "pat", "psk"):
        certain = False
    else:
        return False
    if name.previous in _NOT_SECRET:
        return False
    value = _trim(hit)
    if len(value) < 8 or " " in value or _is_reference(hit, value):
        return False
    assigned = bool(hit.groups.get("assign") or name.is_flag)
    variable = assigned and name.text.isupper() and len(name.words) > 1
    if not certain:  # A bare `key` is most often a map's, and its value an id or a hash.
        if len(value) < 20 or not re.fullmatch(r"[\w+/=-]+", value) or not looks_random(value):
            return False
        return variable or not (is_hex(value) or value.islower() or value.isupper())
    if not assigned:
        if is_hex(value) and re.search(r"(?i)commit|sha|hash|\bid\b|rev", hit.text[hit.origin : hit.start]):
            return False
        return len(value) >= (12 if hit.groups.get("verb") else 16) and looks_random(value)
    if looks_random(value) and (len(value) >= 16 or _is_mixed(value)):
        return True
    if value.isdigit():
        return len(value) >= 16
    # Chosen by a person, like a password. A slug such as `db-creds-v2` more often names a stored secret.
    slug = re.fullmatch(r"[a-z]+[0-9]?[a-z]*(?:[-_./:][a-z]*[0-9]{0,2})+", value)
    if variable and (name.last == "secret" or name.previous == "secret"):
        return True
    return _is_mixed(value) and not slug
