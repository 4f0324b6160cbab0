"""Fake secrets, made at run time so that no scanner trips on the repository. Each call gives a new one."""

import base64
import json
import os
import random
import string

ALNUM = string.ascii_letters + string.digits
_chance = random.SystemRandom()


def _some(alphabet, length):
    return "".join(_chance.choices(alphabet, k=length))


def aws_key():
    return "AKIA" + _some(string.ascii_uppercase + "234567", 16)


def github_token():
    return "ghp_" + _some(ALNUM, 36)


def anthropic_key():
    return "sk-ant-" + "api03-" + _some(ALNUM, 93) + "AA"


def password():
    """Has no format of its own: it is found only beside a name, as in `password=...`."""
    return "Zq" + _some(ALNUM, 12) + "7"


def jwt():
    parts = [b'{"alg":"HS256"}', json.dumps({"sub": _some(ALNUM, 12)}).encode(), _chance.randbytes(32)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def private_key():
    label = "RSA PRIVATE" + " KEY"
    return (
        f"-----BEGIN {label}-----\n{base64.encodebytes(_chance.randbytes(400)).decode()}-----END {label}-----"
    )


def email():
    return f"{_some(string.ascii_lowercase, 12)}@example.com"


def word():
    """Letters that no stemmer shortens, so that a search of the bytes also finds the keyword index's copy."""
    return "zq" + "".join("bcdfghjkmpqvwxz"[byte % 15] for byte in os.urandom(14)) + "x"


def own_rule(hub, pattern, example):
    (hub.folder / "scrub").mkdir(exist_ok=True)
    rule = f"[[rule]]\nkind = 'badge'\npattern = '{pattern}'\nmatch = ['{example}']\nno_match = ['plain']\n"
    (hub.folder / "scrub" / "own.toml").write_text(rule)
