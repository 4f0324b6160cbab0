"""Checks for personal data: checksums where they exist, and the words nearby where they do not."""

import re

from hub.scrub.hit import Hit

_NOT_DOMAIN = re.compile(
    "png|jpe?g|gif|svg|webp|ico|pdf|m?jsx?|tsx?|s?css|html|json|ya?ml|toml|txt|xml|log|jar|java|class|tar"
    "|t?gz|zip|lock|patch|conf|service|socket|timer|target|mount|local|localdomain|internal|lan|svc|main"
    "|master|latest|head|shape|size|length|values?|transpose|weights?|grad"
)
# Such a name is nobody's, at a domain that is reserved for examples or that reads as an attribute in code.
_NOBODY = re.compile(r"(?:test|user|testuser|admin|demo|foo|bar|you|name|email|someone|no-?reply|self)[0-9]?")
_NOWHERE = re.compile(r"(?:.*\.)?example\.(?:com|org|net)|.*\.(?:example|test|invalid|name)")
_REMOTE_COMMAND = re.compile(r"\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id|kinit)(?: +-\w+(?: +[^\s-]\S*)?)* +$")
_URL_USER = re.compile(r"://[^\s/?#,;\"'<>]*$")

# Issuer prefixes with their lengths. These count as cards with no word nearby.
_ISSUED = re.compile(
    r"4\d{15}|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}|3[47]\d{13}"
    r"|(?:6011|65\d\d|64[4-9]\d|62\d\d|35[2-8]\d)\d{12}|3(?:0[0-5]|[68]\d)\d{11}"
)
_CARD_WORD = re.compile(
    r"(?i)(?<![a-z])(?:(?:credit|debit)?cards?(?:n[ou]\w*)?|ccn?|pan|visa|master ?card"
    r"|amex|maestro|diners|jcb"
    r"|credit|debit|cvv|cvc)(?![a-z])"
)
_ID_WORD = re.compile(
    r"(?i)(?:id|ids|seed|size|length|len|offset|bytes|count|time|timestamp|ts|hash|nanos|value|build|run|job"
    r"|inode|expected|was|version)\W{0,4}$"
)
_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FK FO GL NL SD",
        19: "MK SI",
        20: "AT BA EE KZ LT LU MN XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ OM SO TL",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "LY PT ST",
        26: "IS TR",
        27: "BI DJ FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
        29: "BR EG PS QA UA",
        30: "JO KW MU YE",
        31: "MT SC",
        32: "LC",
        33: "RU",
    }.items()
    for country in countries.split()
}
_SSN_WORD = re.compile(r"(?i)(?<![a-z])(?:ssn|ss#|social[ _-]?security)")
_PART_WORD = re.compile(r"(?i)\b(?:part|sku|order|ticket|invoice|serial|build|version|port|ports|id)\W{0,4}$")
_PHONE_LABEL = re.compile(
    r"(?i)(?<![a-z])(?:(?:tele|cell|smart)?phone|tel|telefon|tél|mobile|cell|fax|whatsapp"
    r"|sms|landline|hotline"
    r"|msisdn)s?(?:[ _-]?(?:number|num|no|nr))?(?:\W{1,6}(?:is|was|at|on|to|me|us))*\W{0,6}$"
)
_PHONE_TALK = re.compile(
    r"(?i)\b(?:(?:tele)?phoned?|call(?:s|ed|ing)?|ring|dial(?:l?ed)?|text(?:ed)?"
    r"|reach(?:ed|able)?|contact(?:ed)?"
    r"|answer(?:s|ed|ing)?|messages?|voicemail|sms|mobile|(?:my|his|her|their|our) number)\b"
    r"[^\n\d]{0,30}\s?$|\b(?:desk|office|home|work): ?$"
)
_PHONE_SUFFIX = re.compile(r"(?i)[ (-]{1,2}(?:office|fax|mobile|cell|home|work|phone|tel)(?![ ]?[a-z])")
_NOT_PHONE = re.compile(
    r"(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d(?:\D.*)?|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d(?:\D.*)?"
    r"|\d{1,3}(?:\.\d{1,3}){3}|\d+\.\d+|\d{1,2}\.\d{1,2}\.\d+|(?:19|20)\d\d[- ](?:19"
    r"|20)\d\d|\d{1,3}(?:[ .]000)+"
    r"|\d+00[- ]\d+00|\d{3}-\d\d-\d{4}|\d(?:[ .-]\d)+|(?:19|20)\d\d[01]\d[0-3]\d[-. ]\d+"
)
_UNIT = re.compile(r"(?i) ?(?:%|(?:[kmgt]i?b|bytes|ms|ns|times|rows|records|requests|tokens|users|lines)\b)")
_NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([.-])\d{3}\1)\d{4}")
_TRUNK_REGIONS = ("GB", "FR", "DE", "AU", "NL", "BE", "CH", "IN", "JP", "SE")


def _digits(value: str) -> str:
    return re.sub(r"\D", "", value)


def email(hit: Hit) -> bool:
    """`user@host` is also how remotes, logins, packages and Kerberos principals are written."""
    user, _, domain = hit.value.rpartition("@")
    before, after = hit.before(120), hit.after(2)
    return not (
        user in ("git", "hg")
        or (_NOBODY.fullmatch(user.lower()) and _NOWHERE.fullmatch(domain.lower()))
        or after == "()"
        or (user == "HOST" and before.endswith("_"))
        or _NOT_DOMAIN.fullmatch(domain.rpartition(".")[2].lower())
        or re.match(r"v?\d+(?:\.\d+)*\.(?:x$|\d)", domain)
        or (domain.isupper() and not user.isupper())
        or after in (":~", ":/")
        or (after[:1] == "(" and len(user) < 3)
        or (after[:1] == ":" and re.match(r":[\w.-]+(?:/|\.git)", hit.after(80)))
        or (before.endswith("/") and not re.search(r"@[\w.-]+/$|://\S+/$", before))
        or _URL_USER.search(before)
        or _REMOTE_COMMAND.search(before)
    )


def luhn(hit: Hit) -> bool:
    digits = [int(digit) for digit in reversed(_digits(hit.value))]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return any(digits) and (sum(digits[::2]) + sum(doubled)) % 10 == 0


def card(hit: Hit) -> bool:
    digits = _digits(hit.value)
    if not 12 <= len(digits) <= 19 or not luhn(hit):
        return False
    if _ID_WORD.search(hit.before(16)) and hit.value == digits and not _CARD_WORD.search(hit.before(20)):
        return False
    # One number in ten passes the checksum, so the rarer shapes also need a word.
    return bool(_ISSUED.fullmatch(digits) or _CARD_WORD.search(f"{hit.before(60)} {hit.after(30)}"))


def iban(hit: Hit) -> bool:
    value = hit.value
    length = _IBAN_LENGTHS.get(value[:2].upper())
    if not length:
        return False
    places = [place for place, character in enumerate(value) if character.isalnum()][:length]
    if len(places) < length:
        return False
    hit.end = hit.start + places[-1] + 1  # The pattern may have run on into the next word.
    compact = "".join(value[place] for place in places)
    number = "".join(str(int(character, 36)) for character in compact[4:] + compact[:4])
    return int(number) % 97 == 1 and not (hit.after(1).isascii() and hit.after(1).isalnum())


def ssn(hit: Hit) -> bool:
    """There is no checksum, but some areas, groups and serials are never issued."""
    digits = _digits(hit.value)
    if _SSN_WORD.search(hit.before(50)) or _SSN_WORD.search(hit.after(25)):
        return digits[:3] != "000"
    issued = (
        digits[:3] not in ("000", "666") and digits[0] != "9" and digits[3:5] != "00" and digits[5:] != "0000"
    )
    return issued and "-" in hit.value and not _PART_WORD.search(hit.before(16))


def phone(hit: Hit) -> bool:
    value = hit.value
    number = re.split(r"(?i) ?(?:x|ext)", value)[0]
    digits = _digits(number)
    if len(digits) < 7 or _UNIT.match(hit.text, hit.end):
        return False
    if "+" in number[:2]:
        return _international(hit, number)
    if len(digits) > 15 or len(set(digits)) < 2:
        return False
    before = hit.before(60)
    if _NORTH_AMERICAN.fullmatch(number):
        return not _PART_WORD.search(before)
    if _NOT_PHONE.fullmatch(number):
        return False
    if _PHONE_LABEL.search(before) or _PHONE_SUFFIX.match(hit.text, hit.end):
        return True
    if number == digits:  # Most likely an id or a count.
        return len(digits) in (10, 11) and bool(
            re.search(r"(?i)\b(?:call|text|ring|reach) (?:me|us|him|her|them) (?:at|on) $", before)
        )
    if _PHONE_TALK.search(before):
        return True
    if re.match(r"00[1-9]\d{0,2} ", number):  # `00` stands for `+` in most countries.
        return _is_valid(f"+{number[2:]}", None)
    groups = number.split()
    if len(groups) > 3 and groups == sorted(groups):  # A list, or a dump of bytes.
        return False
    trunk = re.fullmatch(r"\(?0[1-9]\d{0,3}\)?(?:[ .-]\d{2,8}){1,4}", number) and 10 <= len(digits) <= 12
    return bool(trunk) and not _PART_WORD.search(before) and any(_is_valid(number, r) for r in _TRUNK_REGIONS)


def _international(hit: Hit, number: str) -> bool:
    if re.fullmatch(r"\+\d+\.\d+", number) and not _PHONE_LABEL.search(hit.before(60)):
        return False
    # With no grouping it may be a signed number or a line of a diff, so a plausible length is not enough.
    grouped = (
        not number[1:].isdigit() or _PHONE_LABEL.search(hit.before(60)) or _PHONE_TALK.search(hit.before(60))
    )
    if _NOT_PHONE.fullmatch(number[1:]) and " " not in number and number.count(".") + number.count("-") > 1:
        return not re.match(r"\+(?:19|20)\d\d", number) and _is_valid(number, None)
    whole = number
    while len(_digits(number)) >= 7:
        if len(_digits(number)) <= 16 and _is_valid(number, None, loosely=bool(grouped)):
            if number != whole:
                hit.end = hit.start + len(number)
            return True
        number = number.rpartition(" ")[0]  # Another number may follow it.
    return False


def _is_valid(number: str, region: str | None, *, loosely: bool = False) -> bool:
    import phonenumbers

    try:
        parsed = phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_possible_number(parsed) if loosely else phonenumbers.is_valid_number(parsed)


def ip_address(hit: Hit) -> bool:
    import ipaddress

    try:
        address = ipaddress.ip_address(hit.value)
    except ValueError:
        return False
    if address.version == 6 and not re.search(r"\d", hit.value):  # `abc::def` is C++.
        return False
    is_version = re.search(r"(?i)(?:\b(?:version|release|ver|v)\W{0,3}|[=~<>]=)$", hit.before(12))
    return not (address.is_loopback or address.is_unspecified or hit.value.startswith("255.") or is_version)
