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
    r"(?:passw(?:or)?d|passwort|passphrase|passcode|pwd)s?$|^(?:db|key|store|ssh|smtp"
    r"|admin|root|user)?(?:pass|pw)$"
)
_CREDENTIAL = re.compile(
    r"(?:token|secret|credential|(?:api|access|secret|auth|private|app|master)key)s?$|^(?:creds|bearer)$"
)
# May follow the telling word. Any other makes the name about something else, as in `password_file`.
_QUALIFIERS = _set(
    "value val string str plain plaintext raw base b hex encoded prod production staging stage dev test live "
    "old new current primary secondary backup admin root confirm confirmation hash data phrase"
)
_TELLING = _set("password passwd secret token key")
_PROPERTIES = _set(
    "id ids arn name file path dir url uri endpoint host header prefix suffix type format "
    "version algorithm alg "
    "ttl timeout expiry expires expiration lifetime duration age length size limit count regex pattern re "
    "policy field env var ref alias provider store fingerprint sha digest checksum address issuer audience "
    "scope public pub user username encoding chars mask cache location region"
)
_SECRET_KEYS = _set(
    "api access secret private auth app application master encryption signing sign license licence account "
    "shared subscription client consumer service admin session hmac jwt aes crypto deploy write role storage "
    "webhook ingest integration functions recovery unseal preshared"
)
_ABOUT_A_SECRET = _set("max min num total has is use require allow show hide skip ask prompt forgot")
_NOT_SECRET = _ABOUT_A_SECRET | _set(
    "public pub publishable page next continuation pagination cancellation cancel sync resume idempotency "
    "eos bos pad unk design primary foreign partition sort cache row object host gpg pgp ssh routing"
)
_OWNERS = _set("my his her our their admin root wifi fi db database")
_NOT_A_PASS = _set("first second third last one two single multi render compiler tests must should will to")
# What stands where a password would, in schemas, signatures, messages and manuals.
_STOCK = _set(
    "null none nil nan undefined true false yes empty blank unset default required "
    "optional hidden string str "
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
    r"(?i)(?:sha|md|aes|rsa|base|utf|pbkdf|argon|oauth|pkcs|tls|ssl|[hre]s|ed|x|u?int|ipv"
    r"|https?|ec|s|k|v|rc|log"
    r"|iso|rfc|cve|python)-?[0-9]{1,5}(?:id?|[cd]|v[0-9])?(?:[-_/.][a-z]*[0-9]{0,3}){0,3}"
    r"|[0-9]{1,4}\+?-?(?:[a-z]{1,2}|bits?|bytes?"
    r"|char\w*|digits?|days?|hours?|min\w*|password|fa)(?:-[a-z]+)*|[0-9]{1,3}-[0-9]{1,3}"
    r"|(?-i:[A-Z]{2,12}-[0-9]+)"
)
_CODE = re.compile(r"[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+|(?!))*+")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_DOTTED = re.compile(r"[a-z][a-z0-9]{0,11}(?:[.][A-Za-z][A-Za-z_-]*[0-9]?[a-z]*){2,}")
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
_LINE_END = re.compile(r"[ \t]*(?:$|[\r\n]|\\[rn]|#)")
_ARGUMENTS = re.compile(r"\([a-z_.,=()]+")
_CLASS = re.compile(r"(?:[A-Z]++[0-9]?[a-z]{2,}+[0-9]?){2,}(?:V?[0-9])?")
_KEY_TYPE = re.compile(
    r"(?:[A-Z]++[a-z]*+[0-9]*+){1,4}?(?:(?:Private|Public|Signing|Secret)Key|Credentials?)(?:Spec)?"
)
_CACHE_KEY = re.compile(r"(?:[A-Za-z]{2,12}-){2,}[0-9a-f]{32,}")
_SELECTOR = re.compile(r"(?:input)?[#.][a-z]+(?:[-_]{1,2}[a-z]+|[A-Z][a-z]+)*|(?:input)?\[[\w-]+=.*\]")
_PASSWORD_WORD = re.compile(r"(?i)[._(\[](?:[\"']?\w*)(?:pass|pwd|secret)")
_TOPIC = re.compile(r"(?:[a-z]\d\d?[a-z]|[a-z]+\d)(?:-[a-z]+)+|[A-Za-z]{2,5}#\d+")  # `e2e-test`, `PR#12`
_SLUG = re.compile(r"[a-z]++[0-9]?[a-z]*+(?:[-_./:][a-z]*+[0-9]{0,2})+|\w+=[a-z]+")
# How adjectives, adverbs and participles end.
_DESCRIPTION = re.compile(
    r"(?:ed|en|ing|ble|ive|ly|al|ous|[ea]nt|less|ful|ic|[ao]ry|ure|ate|ete|ect|ere|own"
    r"|ide|ult|que|ile|ard|ion)$"
)
_CHANGE = re.compile(r"(?i)\b(?:(?:re)?set|chang|updat|rotat|switch|default)")
_LOGIN = re.compile(r"(?i)(?:user|login|admin)[^\n]{0,30}\Z")
_SLASHED = re.compile(r"(?i)(?:user(?:name)?|login|mail|id|key)/$")
_ID = re.compile(r"(?i)\b(?:commit|sha\d*|hash|u?u?id|rev|revision|memory|fix|bug|branch)\b")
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
        self.link = hit.groups.get("assign") or ""
        self.is_variable = self.link == "=" and self.text.isupper()
        # In `API_KEY_WEATHER` the last word says whose key it is. In `API_KEY_FILE` it says what is held.
        if self.text.isupper() and len(self.words) > 1 and self.words[-2] in _TELLING and self.link:
            last = self.words[-1]
            if last not in _TELLING and last not in _PROPERTIES and is_mixed(hit.value[:80]):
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


def trim(hit: Hit) -> str:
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


def _is_reference(hit: Hit, name: _Name, value: str) -> bool:
    """Says where the secret is, or what it is called, and is not the secret."""
    if is_placeholder(value):
        return True
    if value.lower() in _STOCK:
        return value != "secret" or not name.is_variable
    if _CONSTANT.fullmatch(value) or _DOTTED.fullmatch(value):
        return not (len(value) > 15 and looks_random(value))
    if set(words(value)) <= set(name.words):
        return True
    if _SELECTOR.fullmatch(value) and name.last in words(value):
        return True
    if (
        _KEY_TYPE.fullmatch(value)
        and name.last == "key"
        and not (name.is_variable or hit.groups.get("quote"))
    ):
        return True
    if hit.groups.get("quote"):
        return re.search(r"\$\{\w+[}:.]|\{\{.*\}\}", value) is not None
    return _is_code(hit, name, value)


def _is_code(hit: Hit, name: _Name, value: str) -> bool:
    """`self.token` and `get_key(` are code; `Winter.2x` and `aQ(7xZp` only start like it."""
    code = _CODE.match(value)
    if not code:
        return False
    rest = value[code.end() :]
    if rest[:1] in ("(", "[", "<"):
        likely = rest[-1] in "([{)]>=" or hit.after(1) in ("'", '"') or _ARGUMENTS.fullmatch(rest) is not None
    elif rest in ("", "!", "?") and re.search(r"\.|::|->", value):
        likely = not value.rstrip("!?")[-1].isdigit() or (value[0].islower() and not name.is_variable)
    else:  # On the right of a spaced `=`, `password_1` is a variable.
        spaced = name.link.startswith(" ") and not rest
        likely = spaced and value.islower() and "_" in value
    return likely and not looks_random(code[0])


def is_mixed(value: str) -> bool:
    """Has what words lack: a digit or a symbol among the letters."""
    if len(value) < 24 and _TERM.fullmatch(value):
        return False
    symbols = re.search(r"[0-9!@#$%^&*+=~]", value.rstrip("!?").strip("*"))
    return bool(symbols and any(map(str.isalpha, value))) or (len(value) >= 10 and looks_random(value))


def _is_setting(hit: Hit, name: _Name, value: str) -> bool:
    """A plain word counts only where a setting is written: an env file, a flag, a line of YAML."""
    link = name.link
    if link.startswith((">", "<")) or name.is_variable:
        return True
    if link == "=" and (name.is_flag or name.lead.endswith((";", "?", "&"))):
        return True
    if set(words(value)) & _STOCK and (":" not in link or not value.isalpha() or not value.islower()):
        return False  # `password = user_password`
    if link.startswith(" ") and ("." in name.text or name.lead[-1:] in (" ", "\t")):
        return False  # An attribute or an indented variable, in code.
    if hit.after(1) in (",", ")", ";"):
        return False
    ends_line = _LINE_END.match(hit.text, hit.end) is not None
    if name.starts_line and ends_line:
        return not value.istitle() or not _DESCRIPTION.search(value)
    return (link == "=" or ends_line) and _is_odd_word(value)


def _is_odd_word(value: str) -> bool:
    """Could be a password, and is no likely way to go on from "the password is"."""
    parts = value.lower().split("-")
    if not all(map(str.isalpha, parts)) or not (_STOCK | _SENTENCE).isdisjoint(parts):
        return False
    return len(parts) >= 4 or (len(parts) == 1 and len(value) >= 7 and not _DESCRIPTION.search(value))


def _is_about_something_else(hit: Hit, name: _Name, value: str) -> bool:
    """As in "send the token to ..." and "the token for that fix is ...", or a path that "
    "ends in the keyword."""
    if name.lead.endswith("/") and name.link != "=" and not hit.groups.get("quote"):
        return not _SLASHED.search(name.lead)
    if hit.groups.get("to") and not _CHANGE.search(name.lead):
        return True
    return not name.link and is_hex(value) and _ID.search(hit.text[hit.origin : hit.start]) is not None


def password(hit: Hit) -> bool:
    """For a place that only a password takes, such as after `user:` in a URL."""
    value = hit.value[:200]
    ports = re.fullmatch(r"[0-9.]+:[0-9:]+", value)  # `-p` is also how Docker publishes a port.
    stock = value.lower() in _STOCK and value != "secret"
    return not (is_placeholder(value) or stock or _CONSTANT.fullmatch(value) or ports)


def unusual_password(hit: Hit) -> bool:
    """For a place that other things take too."""
    return could_be_secret(trim(hit)) and password(hit)


def braced_password(hit: Hit) -> bool:
    return could_be_secret(hit.value) and _PASSWORD_WORD.search(hit.value) is None


def is_strong(value: str) -> bool:
    """Made by a generator, or to satisfy a password policy."""
    if len(value) < 8 or _CLASS.fullmatch(value) or _KEY_TYPE.fullmatch(value) or not could_be_secret(value):
        return False
    return looks_random(value) or all(
        re.search(one, value) for one in ("[a-z]", "[A-Z]", "[0-9]", "[!#$%&*+?@^]")
    )


def could_be_secret(value: str, plain: bool = False) -> bool:
    """Judges by the value alone. `plain` admits numbers and unlikely words."""
    value = value[:200]
    if len(value) < 6 or " " in value or not value.isascii() or is_placeholder(value) or value == "1Password":
        return False
    if plain and (value.isdigit() or (value.islower() and _is_odd_word(value))):
        return True
    if _CONSTANT.fullmatch(value) or _DOTTED.fullmatch(value) or _SLUG.fullmatch(value):
        return len(value) > 15 and looks_random(value)
    return is_mixed(value)


def _written_out(label: str, value: str) -> Hit:
    name = "_".join(words(label[-80:]))
    text = f'{name}: "{value}"'
    return Hit(text, 0, len(name) + 3, len(text) - 1, {"name": name, "assign": ": ", "quote": '"'})


def holds(kind: str, label: str, value: str) -> bool:
    """Whether the value would be taken for a secret if it stood right after the label."""
    return (named_password if kind == "password" else named_credential)(_written_out(label, value))


def is_label(kind: str, label: str) -> bool:
    return holds(kind, label, "Zq7" * 8)


def named_password(hit: Hit) -> bool:
    name = _Name(hit)
    if not _PASSWORD.search(name.last) or name.text in ("PWD", "OLDPWD", "NOPASSWD"):
        return False
    if len(name.words) > 1 and name.previous in _ABOUT_A_SECRET:
        return False
    if hit.groups.get("gap") == "(" and hit.after(2)[1:] != ")":  # The first of several is a user.
        return False
    value = trim(hit)
    if len(value) < 4 or (
        " " in value and (value != value.strip() or _SENTENCE & set(value.lower().rstrip(".:!?").split()))
    ):
        return False
    return (
        _fits_password(hit, name, value)
        and not _is_reference(hit, name, value)
        and not _is_about_something_else(hit, name, value)
    )


def _fits_password(hit: Hit, name: _Name, value: str) -> bool:
    quote = hit.groups.get("quote")
    if name.last in ("pass", "pw"):  # Also a verb, a test result and a compiler's stage.
        if name.previous in _NOT_A_PASS or (name.text == "PASS" and name.link != "="):
            return False
        if len(name.words) == 1 or not (name.link or name.is_flag):
            login = name.link == "=" or name.is_flag or _LOGIN.search(name.lead)
            placed = login or name.last == "pw" or (name.link and (quote or name.starts_line))
            placed = placed or (name.starts_line and len(name.words) > 1 and is_strong(value))
            return bool(placed) and len(value) >= 6 and is_mixed(value)
    if name.link:
        return bool(quote) or value.isdigit() or is_mixed(value) or _is_setting(hit, name, value)
    if name.is_flag:
        return bool(quote) or value.isdigit() or is_mixed(value)
    if not hit.groups.get("verb"):
        return len(value) >= 6 and " " not in value and is_mixed(value) and not _TOPIC.fullmatch(value)
    if quote and quote != "`" and not _TERM.fullmatch(value):
        return True
    if len(value) >= 6 and (value.isdigit() or is_mixed(value)):
        return True
    owned = name.previous in _OWNERS or value.count("-") >= 3
    return owned and hit.after(1) in ("", ".", "\n", "\r", "`") and _is_odd_word(value)


def named_credential(hit: Hit) -> bool:
    name = _Name(hit)
    if name.last in ("key", "keys"):
        certain = name.previous in _SECRET_KEYS
    elif _CREDENTIAL.search(name.last) or name.last == "psk":
        certain = True
    elif name.last in ("auth", "authorization", "pat"):
        certain = False
    else:
        return False
    if name.text in ("primaryKey", "secondaryKey") and len(hit.value) > 42:  # Azure's, not a table's.
        return _fits_any_key(name, trim(hit))
    if name.previous in _NOT_SECRET and (len(name.words) > 1 or name.previous not in _ABOUT_A_SECRET):
        return False
    value = trim(hit)
    if len(value) < 8 or " " in value:
        return False
    return (
        (_fits_credential(hit, name, value) if certain else _fits_any_key(name, value))
        and not _is_reference(hit, name, value)
        and not _is_about_something_else(hit, name, value)
    )


def _fits_any_key(name: _Name, value: str) -> bool:
    """A bare `key` is most often a map's, and its value an id, a hash or a path."""
    if (
        len(value) < (16 if name.is_variable else 20)
        or not re.fullmatch(r"[\w+/=-]+", value)
        or re.search(r"/[a-z]{3,}/", value)
        or (not name.is_variable and _CACHE_KEY.fullmatch(value))
    ):
        return False
    plain = is_hex(value) or value.islower() or value.isupper()
    return (not plain or (name.is_variable and len(name.words) > 1)) and looks_random(value)


def _fits_credential(hit: Hit, name: _Name, value: str) -> bool:
    if not re.fullmatch(r"[\w+/=.~:|!@#$%^&*-]+", value) and not name.is_variable:
        # A pattern or an expression, unless it is like Django's keys.
        return "secret" in name.words and len(value) >= 32 and bool(name.link) and is_mixed(value)
    if not (name.link or name.is_flag):
        return (
            len(value) >= (12 if hit.groups.get("verb") else 16)
            and looks_random(value)
            and not _SLUG.fullmatch(value)
        )
    if value.isdigit():
        return len(value) >= 16
    if len(value) >= 16 and looks_random(value):
        return True
    # Chosen by a person, like a password. A slug such as `db-creds-v2` more often names a stored secret.
    if name.is_variable and ("secret" in name.words or value.isalpha()):
        return True
    if hit.groups.get("quote") and value.isalpha() and value.islower() and len(value) >= 14:
        return True
    if not (name.is_variable or hit.groups.get("quote")) and _CLASS.fullmatch(value):
        return False
    return is_mixed(value) and not _SLUG.fullmatch(value)
