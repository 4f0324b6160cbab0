"""Templates for rule examples, so that no file holds a string shaped like a live secret."""

import random
import re
import string

_ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": _ALNUM,
    "base32": string.ascii_uppercase + "234567",
    "base64": _ALNUM + "+/",
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "url": _ALNUM + "-_",
}
_SLOT = re.compile(r"<<(?:(\w+):([0-9]{1,4}))?>>")


def expand(template: str, seed: int = 0) -> str:
    """`<<hex:32>>` becomes 32 random hex digits. `<<>>` becomes nothing, and so breaks up a literal."""
    chance = random.Random(f"{seed}{template}")

    def fill(slot: re.Match[str]) -> str:
        if not slot[1]:
            return ""
        if slot[1] not in ALPHABETS:
            raise ValueError(f"has an example with an unknown alphabet; use one of {', '.join(ALPHABETS)}")
        return "".join(chance.choices(ALPHABETS[slot[1]], k=int(slot[2])))

    return _SLOT.sub(fill, template)
