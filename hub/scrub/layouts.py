"""Finds a secret by how the text is laid out, where its label is not right beside it.

A finder is given the offsets of its rule's keywords. It reads each line a bounded number of times.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from hub.scrub import labels, names
from hub.scrub.hit import Hit, Spans
from hub.scrub.keywords import fold
from hub.scrub.values import is_hex, looks_random

_LONGEST_LINE = 2000
_IN_ENGLISH = {"password": "password", "credential": "api_key"}
_MARKUP = " \t\r\n`*\"'"


def _whole_word(word: str) -> str:
    """A short label is also a part of other words, in the scripts that put spaces between words."""
    if "\u0400" < word[0] < "\u0500":
        return rf"(?<![^\W_]){word}[^\W_]{{0,3}}(?![^\W_])"
    if max(word) < "\u0370" and len(word) < 8:
        return rf"(?<![^\W_]){word}(?:e?[sn]|et|si|sı|ı)?(?![^\W_])"
    return word


_FOREIGN = {kind: re.compile("|".join(map(_whole_word, words))) for kind, words in labels.FOREIGN.items()}
# In "the token for CI" the label is the subject. In "the token refresh" it is not.
_SUBJECT = re.compile(
    r"(?i)(?<![\w/.-])((?:[a-z]{1,20}+ )?[\w-]{0,40}(?:pass(?:word|phrase|code)|token|secret|key))"
    r"(?=[*`\"']{0,2} ?(?:[:,(!\[]|\.(?!\w)|$)| \d{1,2}:|(?<=word) \w{1,30} = "
    r"| (?:for|to|of|is|are|has|was|will|below|now|you|on|in|from|and)\b)"
)
_NAMES_AN_ID = re.compile(
    r"(?i)\b(?:commits?|sha\d*|hash(?:es)?|u?u?ids?|rev|revision|memory|fix(?:e[sd])?|bug|branch|request|job"
    r"|trace|fingerprint|digest|checksum|public|file|path|version|container|pod|named?|called|test)\b"
)
_VALUE = r"""[`"'*]{0,2}+(?P<secret>[!#-&(-_a-~]{4,4000}+)"""
_WORD = re.compile(r"[!#-&(+-9;?-_a-~][!#-&(-_a-~]{3,4000}+")
_AT_LINE_END = re.compile(rf"[^\n]{{0,100}}?[:=] {{1,4}}{_VALUE}(?:[`\"'];?)?[ \t\r]{{0,80}}+(?:\n|\Z)")
# An English label in a sentence of another language.
_BORROWED = re.compile(
    r"(?:password|token|secret|api[ _]?key)(?= ?[^\x00-\x7f\W]| (?:es|de|da|di|para|pour|für) )"
)
_SIGN = re.compile(
    r"(?:[:：=是为為成はが는은]|->|\s(?:[-—]|es|és|é|è|este?|ist|lautet|is|är|er|on|je|to|jest|это|adalah|là|هي|है)\s|คือ)"
    r"[\s*「«`\"']*\Z"
)
_ALONE = re.compile(
    r"(?:[ \t\r]{0,80}+(?:(?:```|~~~)\w{0,12}+|[-=*]{3,80}+|(?i:output:|warning\b[^\n]{0,300}+))?"
    r"\r?\n|(?!)){0,4}+"
    rf"[ \t>⎿]{{0,80}}+(?:- |(?:New v|V)alue: )?{_VALUE}[`\"']?(?: ?[$%#])?[ \t\r]{{0,80}}+(?:\n|\Z)"
)
_OUTPUT_ENDS = re.compile(r"[ \t\r]{0,80}+(?:\n|\Z|```|\S{0,80}[$%#>❯](?:\s|\Z))")
_NOT_A_VALUE = re.compile(
    r"[A-Za-z_][\w.-]*=[^=].*|#!.*|</?[a-z].*>|.*[:{(,]|[a-z]\w*[.(]\w*\(.*\);?"
    r"|!?\[.*\]\(.*|.*\.(?:png|jpe?g|gif|svg)\b.*|(?:[\w.-]++/|(?!))++[\w.-]+\.[a-z]{1,4}"
)

_PRINTS_SECRET = re.compile(
    r"(?<![\w-])(?:op (?:read|item get)|(?:go)?pass (?:show|generate|-?[\w.@-]{1,80}/)|lpass show|r?bw get"
    r"|vault (?:kv get|read|print)|secret-tool lookup|keyring get|security find-|keepassxc-cli show"
    r"|(?:sops|gpg|age)(?: \S{1,80}){0,4} (?:-d|--decrypt|decrypt)\b|ansible-vault (?:view|decrypt)"
    r"|openssl rand|pwgen|mkpasswd|wg gen(?:key|psk)|(?:rails|rake) secret|key:generate|--with-decryption"
    r"|secrets\.token_|get_random_secret_key|generate_key\(|randomBytes|initial-password|/dev/urandom"
    r"|(?:consul|nomad|serf)[a-z ]{0,30} keygen|whoami (?:-t|--show-token)|join-token"
    r"|\w{1,20}-creds (?:cat|decrypt)|genpass|kwallet-query|rclone reveal)"
)
_DECODES = re.compile(r"base64 (?:-[dD]|--decode)\s*\Z")
_READS = re.compile(
    r"(?i)(?<![a-z])(?:cat|echo|printf|printenv|head|tail|less|type|cut|awk|jq|yq|base64|get|read|show|print"
    r"|view|environ|getenv|output|query|decrypt|reveal|versions access|generate"
    r"|puts|console\.log|(?:auth|create)[ :]token|tokens?[ :]create)(?![a-z])"
)
_SECRET_WORD = re.compile(
    r"(?i)passw(?:or)?d|passphrase|secret|token(?!i[sz])|credential|[_./-](?:pass|pwd?)(?![a-z])|\w\.key(?!\w)"
    r"|\.cookie\b"
    r"|(?:api|access|private|master|signing|encryption|app|license)[ _.-]?key|(?-i:_KEY)\b|keys list|keyfile"
)
_PRINTS_OTHER = re.compile(
    r"(?i)(?<![\w./-])(?:git (?!config|cred)|(?:sha\d*|md5)(?:sum)?\b|wc\b|ls\b|find |docker run\b)"
    r"|\.pub\b|pubkey|-o name|metadata\."
    r"|(?:query|field|fields|jsonpath|-r)[ =]\S{0,80}(?:id|arn|name)\W{0,2}(?!\S)"
)

_RULER = re.compile(r"[-=+|:~ \t\r\u2500-\u257f]*")
_BARS = re.compile(r"(?:^|[|│┃║])((?:\\\||[^|│┃║]|(?!))*+)")
_CELLS = dict.fromkeys("|│┃║", _BARS) | {
    mark: re.compile(rf'(?:^|{mark})( *+"(?:[^"]|""|(?!))*+"|[^{mark}]*+)') for mark in "\t,;"
}
_TABS = re.compile(r"([^\t]++)")
_ALIGNED = re.compile(r"(\S++(?: \S++|(?!))*+)")
_WORDS = re.compile(r"(\S++)")
_RESOURCE = re.compile(r"[a-z]{2,}+(?:[-.][a-z]{2,}+)*[-.][0-9a-z]{1,10}")  # `shop-tls-7f9c4b`
_HEADING = re.compile(r"[^\s=(){}\[\]<>;:\"'.](?:[^=(){}\[\]<>;:\"']{0,40})(?:\([^()]{1,30}\))?")

_ROW = re.compile(r"((?:[^|│┃║\t, ]|,? (?! )|(?!))++)")
_LIST = re.compile(r"""(?<![\w.-])([\w.-]{2,60}+)["']? ?[:=] ?\[([^\[\]{}]*+)\]""")
_QUOTED = re.compile(r"""["']([^\s"']++)["']""")
_INSERT = re.compile(r"(?i)\b(?:insert|replace) into \S{1,100}?\s?\(([^()]{1,1000}+)\)\s{0,40}+values")
_COPY = re.compile(
    r"(?m)^COPY \S{1,100} \(([^()\n]{1,1000}+)\) FROM stdin;\r?\n((?:[^\n\t]*+\t[^\n]*+\n?|(?!))*+)"
)
_TUPLE = re.compile(r"\s{0,40}+,?\s{0,40}+\(((?:'[^']{0,2000}+'|\([^()]{0,200}+\)|[^()']|(?!)){1,2000}+)\)")
_ITEM = re.compile(r"(?:^|,)((?:'[^']*+'|\([^()]*+\)|[^,]|(?!))*+)")
_TABLE_TAG = re.compile(
    r"(?i)<(table|tr|t[hd])\b[^<>]{0,200}+>(?:\s{0,40}+<(?:code|b|strong|p)>)?([^<]{0,400}+)"
)

_REACH = 600
_FIELD = re.compile(
    r"""(?<![\w-])(\w{2,20}+)["']?[ \t]{0,40}+[:=>|][ \t]{0,40}+["']?([^\s"',<][^\n"',<]{0,200}+)"""
)
_OPTION = re.compile(r"""(?<!\S)--?(\w{1,20}+)[ =]["']?([^\s"']{1,200}+)""")
_PARENT = re.compile(r"""(?<![\w./-])([\w./-]{2,80}+)["']?[ \t]{0,4}[:=]?\s{0,4}\Z""")
_INNER = re.compile(r"\{[^{}]*+\}")
_RECORD_EDGE = re.compile(r"\n[ \t\r]*+(?=\n)|/>|</(?:property|entry|item|param\w*)>|\n-\[ RECORD")
_HINT = re.compile(r"pass|pw|token|secre|key|cred|auth|sensitive|secure|conceal|masked|[^\x00-\x7f]")

_DOCUMENT = re.compile(r"(?m)^(?:---|- apiVersion:)")
_SECRET_KIND = re.compile(r"""\bkind"?: *["']?Secret\b""")
_DATA = re.compile(r'(?m)^( *+)"?(?:data|stringData)"?: *+\{?\r?\n((?:\1 ++[^\n]*+\n?|(?!))++)')
_ENTRY = re.compile(rf"""(?m)^ ++"?[\w.-]++"?: ++{_VALUE}["']?,?\r?$""")


def _lines(text: str, places: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Each line that holds a keyword, once."""
    end = -1
    for place in places:
        if place > end:
            start, end = text.rfind("\n", 0, place) + 1, _line_end(text, place)
            if end - start <= _LONGEST_LINE:
                yield start, end


def _line_end(text: str, place: int) -> int:
    end = text.find("\n", place)
    return end if end >= 0 else len(text)


def _bare(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the padding, quotes and emphasis around it."""
    value = text[start:end]
    return end - len(value.lstrip(_MARKUP)), start + len(value.rstrip(_MARKUP))


def _english(kind: str, label: str) -> str:
    if _FOREIGN[kind].search(fold(label)):
        return _IN_ENGLISH[kind]
    return label


def labelled(kind: str, text: str, places: Iterable[int]) -> Spans:
    """Later on the label's line, in any language."""
    for place in places:
        start = max(0, place - 40)
        window = fold(text[start : place + 24])
        label = _FOREIGN[kind].match(window, place - start) or _BORROWED.search(
            window, max(0, place - start - 4)
        )
        if label and label.start() <= place - start < label.end():
            yield from _after_foreign(kind, text, start + label.end())
        elif ": " in (rest := text[place : place + 120]) or "= " in rest:
            for subject in _SUBJECT.finditer(window):
                if subject.start() <= place - start < subject.end():
                    yield from _after_subject(kind, text, subject[1], start + subject.end())


def _after_subject(kind: str, text: str, label: str, start: int) -> Spans:
    """As in "A password is generated for root@localhost: ..."."""
    found = _AT_LINE_END.match(text, start)
    if found and not _NAMES_AN_ID.search(text, start, found.start("secret")):
        value = found["secret"]
        if names.is_strong(value) and not is_hex(value) and names.holds(kind, label, value):
            yield found.span("secret")


def _after_foreign(kind: str, text: str, start: int) -> Spans:
    """With no grammar to go by, the further a value is from its label, the more like a secret it must be."""
    rest = text[start : start + 300].partition("\n")[0].partition("。")[0]
    for found in _WORD.finditer(rest):
        between, value = rest[: found.start()], found[0].rstrip(".,;)*")
        if len(between) > 60 or ". " in between:
            return
        is_signed = _SIGN.search(between) is not None
        is_beside = is_signed and len(between.strip(_MARKUP)) < 4
        if names.is_strong(value):
            likely = is_signed or (kind == "password" and not is_hex(value))
        elif kind == "password" and is_beside:
            likely = value.isdigit() or names.is_mixed(value)
        else:
            likely = kind == "password" and is_signed and ", " not in between and names.could_be_secret(value)
        if likely and names.holds(kind, _IN_ENGLISH[kind], value):
            whole = _WORD.match(text, start + found.start()) or found  # It may be longer than `rest`.
            yield whole.start(), whole.start() + len(whole[0].rstrip(".,;)*"))
            return


def _alone(text: str, line_end: int) -> tuple[int, int, int] | None:
    """A value that has the next line to itself, and where that line ends."""
    found = _ALONE.match(text, line_end + 1)
    if not found or _NOT_A_VALUE.fullmatch(found["secret"][:200]):
        return None
    return *_bare(text, *found.span("secret")), found.end()


def _is_first_row(above: str, value: str) -> bool:
    return "," in above and above.count(",") == value.count(",")


def below_label(kind: str, text: str, places: Iterable[int]) -> Spans:
    for start, end in _lines(text, places):
        if end - start > 300 or not (found := _alone(text, end)):
            continue
        line, value = text[start:end].strip(_MARKUP + "#:：->"), text[found[0] : found[1]]
        if _is_first_row(line, value):
            continue
        if _HEADING.fullmatch(line) and line.count(" ") < 4 and names.could_be_secret(value):
            said = [_english(kind, line)]
        else:
            said = []
        if names.is_strong(value) and not _NAMES_AN_ID.search(line):
            said += [subject[1] for subject in _SUBJECT.finditer(line)]
            said += [_IN_ENGLISH[kind]] if _FOREIGN[kind].search(fold(line)) else []
        if any(names.holds(kind, label, value) for label in said):
            yield found[:2]


def printed(kind: str, text: str, places: Iterable[int]) -> Spans:
    """The whole output of a command that reads or makes a secret."""
    done = 0
    for start, end in _lines(text, places):
        if start < done or not (found := _alone(text, end)):
            continue
        command = text[start:end]
        if _is_first_row(command, text[found[0] : found[1]]):
            continue
        is_sure = _PRINTS_SECRET.search(command) is not None
        is_decoded = _DECODES.search(command) is not None and names.is_strong(text[found[0] : found[1]])
        is_sure = is_sure or is_decoded
        if _PRINTS_OTHER.search(command) or not (
            is_sure or (_READS.search(command) and _SECRET_WORD.search(command))
        ):
            continue
        while found:
            value = text[found[0] : found[1]]
            is_whole = _OUTPUT_ENDS.match(text, found[2]) is not None
            if not is_whole and not is_sure and value.isalpha() and value.islower() and done <= start:
                done = found[2]  # A user's name, above the password.
                found = _alone(text, done - 1)
                continue
            if not names.could_be_secret(value, plain=is_sure and is_whole):
                break
            if not (is_sure or is_whole or looks_random(value)):
                break
            yield found[:2]
            done = found[2]
            found = None if is_whole else _alone(text, done - 1)


def _cells(cutter: re.Pattern[str], line: str) -> list[tuple[int, int]]:
    return [cell.span(1) for cell in cutter.finditer(line)]


def _is_ruler(line: str) -> bool:
    return bool(line.strip()) and _RULER.fullmatch(line) is not None


def _headings(kind: str, cells: Iterable[str]) -> dict[int, str]:
    """Those that name a secret, by their column."""
    found = {}
    for number, cell in enumerate(cells):
        heading = cell.strip(_MARKUP + "#\ufeff")
        if _HINT.search(heading.lower()) and _HEADING.fullmatch(heading) and heading.count(" ") < 4:
            label = _english(kind, heading.partition("(")[0])
            if names.is_label(kind, label):
                found[number] = label
    return found


def _cell(kind: str, label: str, text: str, start: int, end: int, plain: bool = True) -> Spans:
    start, end = _bare(text, start, end)
    if kind == "credential" and _RESOURCE.fullmatch(text, start, min(end, start + 200)):
        return
    if names.could_be_secret(text[start:end], plain) and names.holds(kind, label, text[start:end]):
        yield start, end


def _aligned(headings: list[tuple[int, int]], values: list[tuple[int, int]]) -> dict[int, tuple[int, int]]:
    """The value that starts or ends where each heading does."""
    starts, ends = {value[0]: value for value in values}, {value[1]: value for value in values}
    found = (starts.get(left) or ends.get(right) for left, right in headings)
    return {number: value for number, value in enumerate(found) if value}


def column(kind: str, text: str, places: Iterable[int]) -> Spans:
    """Under a heading, in Markdown, CSV, a database client's grid or columns aligned with spaces."""
    done = 0
    for start, end in _lines(text, places):
        line = text[start:end]
        if start < done or end == len(text) or line.rstrip().endswith((",", ";")):
            continue
        mark = next((mark for mark in _CELLS if mark in line.strip()), "")
        cutter = _CELLS[mark] if mark else _WORDS if line.isupper() and "  " not in line else _ALIGNED
        if mark == "\t" and "\t\t" in line:  # Padding, since no heading is empty.
            cutter = _TABS
        cells = _cells(cutter, line)
        headings = _headings(kind, (line[left:right] for left, right in cells))
        if not headings or not _starts_table(text, start, end, cutter, len(cells)):
            continue
        # Prose and code have commas and spaces too, so there a plain word is no evidence.
        plain = bool(mark) and ", " not in line and "; " not in line
        done = end + 1
        if cutter is _BARS and text.startswith("\n|", done):  # AsciiDoc
            done += 1
        while (row := text[done : _line_end(text, done)]).strip():
            if not _is_ruler(row):
                values = _cells(cutter, row)
                if len(values) < min(2, len(cells)):
                    break
                if len(values) == len(cells) or cutter is _BARS:
                    placed = dict(enumerate(values))
                else:  # An empty cell leaves no trace in aligned columns.
                    placed = {} if mark else _aligned(cells, values)
                for number, (left, right) in placed.items():
                    if number in headings:
                        yield from _cell(kind, headings[number], text, done + left, done + right, plain)
            done += len(row) + 1


def in_row(kind: str, text: str, places: Iterable[int]) -> Spans:
    """In a later cell of a row that a label starts, or a later item of a list that it names."""
    for start, end in _lines(text, places):
        line = text[start:end]
        cells = [cell.span(1) for cell in _ROW.finditer(line) if cell[1].strip(_MARKUP)]
        headings = _headings(kind, (line[left:right] for left, right in cells[:-1][:2]))
        for number, label in headings.items():
            for distance, (left, right) in enumerate(cells[number + 1 :]):
                value = line[left:right].strip(_MARKUP)
                if names.is_strong(value) and not (distance and is_hex(value)):
                    yield from _cell(kind, label, text, start + left, start + right)
        if "[" in line:
            for listed in _LIST.finditer(line):
                for item in _QUOTED.finditer(line, *listed.span(2)):
                    if names.is_strong(item[1]):
                        yield from _cell(kind, listed[1], text, start + item.start(1), start + item.end(1))


def inserted(kind: str, text: str, places: Iterable[int]) -> Spans:
    """Under a column's name in an SQL INSERT or COPY."""
    for copy in _COPY.finditer(text):
        headings, start = _headings(kind, copy[1].split(",")), copy.start(2)
        for line in copy[2].split("\n"):
            for number, (left, right) in enumerate(_cells(_CELLS["\t"], line)):
                if number in headings:
                    yield from _cell(kind, headings[number], text, start + left, start + right)
            start += len(line) + 1
    done = 0
    while insert := _INSERT.search(text, done):
        headings, done = _headings(kind, insert[1].split(",")), insert.end()
        while headings and (row := _TUPLE.match(text, done)):
            for number, (left, right) in enumerate(_cells(_ITEM, row[1])):
                if number in headings and row[1][left:right].lstrip().startswith(("'", '"')):
                    yield from _cell(kind, headings[number], text, row.start(1) + left, row.start(1) + right)
            done = row.end()


def html_column(kind: str, text: str, places: Iterable[int]) -> Spans:
    headings: dict[int, str] = {}
    number = rows = 0
    for tag in _TABLE_TAG.finditer(text):
        if tag[1].lower() == "table":
            headings, rows = {}, 0
        elif tag[1].lower() == "tr":
            number, rows = 0, rows + 1
        else:
            if rows <= 1:
                if label := _headings(kind, [tag[2]]).get(0):
                    headings[number] = label
            elif number in headings:
                yield from _cell(kind, headings[number], text, *tag.span(2))
            number += 1


def _starts_table(text: str, start: int, end: int, cutter: re.Pattern[str], width: int) -> bool:
    """A row such as `| password | text |` further down is no heading."""
    if _is_ruler(text[end + 1 : _line_end(text, end + 1)]):
        return True
    above = text[max(0, start - _LONGEST_LINE) : max(0, start - 1)].rpartition("\n")[2]
    if above.startswith(("|===", "┌", "╭", "┏")):
        return True
    return width > 1 and not _is_ruler(above) and len(_cells(cutter, above)) != width


def _record(hit: Hit) -> tuple[str, str, str]:
    """What opens the object or list item that holds the hit, and its other fields before and after."""
    before = hit.text[max(0, hit.origin - _REACH) : hit.origin]
    after = hit.after(_REACH)
    for _ in range(2):
        before, after = _INNER.sub("", before), _INNER.sub("", after)
    parent, brace, before = before.rpartition("{")
    before, after = _RECORD_EDGE.split(before)[-1], _RECORD_EDGE.split(after.partition("}")[0])[0]
    if brace:
        return parent, before, after
    *above, own = before.split("\n")
    depth = len(own) - len(own.lstrip(" -"))
    kept = [own]
    while above and not kept[-1].lstrip().startswith("- "):
        line = above.pop()
        if len(line) - len(line.lstrip(" -")) < depth:
            parent = line
            break
        kept.append(line)
    after = re.split(rf"\n(?! {{{depth}}}| *\Z)|\n *- ", after)[0]
    return parent, "\n".join(reversed(kept)), after


def _sibling(kind: str, hit: Hit) -> bool:
    lead = re.search(r"\w*\Z", hit.text[max(0, hit.origin - 12) : hit.origin])
    name = labels.field(f"{lead[0] if lead else ''}{hit.groups['name']}")
    if name not in labels.VALUE_FIELDS or not _HINT.search((hit.before(_REACH) + hit.after(_REACH)).lower()):
        return False
    value = names.trim(hit)
    if not names.could_be_secret(value, plain=bool(hit.groups["quote"])):
        return False
    parent, before, after = _record(hit)
    if before.endswith("--"):  # The other options of one command.
        earlier = _OPTION.findall(re.split(r"[\n;&|]", before)[-1])[::-1]
        later = _OPTION.findall(re.split(r"[\n;&|]", after)[0])
    else:
        earlier, later = _FIELD.findall(before)[::-1], _FIELD.findall(after)
    if kind == "credential" and ".vault.azure.net/secrets/" in before + after:
        return True
    if kind == "credential" and any(
        labels.declares_secret(key, said.strip()) for key, said in earlier + later
    ):
        return True
    if parent.lstrip().startswith("<"):  # The attributes of the element around it.
        earlier += _FIELD.findall(parent)
    # In a flat list of fields, the nearest of each name is this record's.
    fields = {labels.field(key): said.strip(" |\r") for key, said in reversed(earlier + later)}
    said = [fields[key] for key in labels.NAME_FIELDS if key in fields] + _PARENT.findall(parent[-100:])
    return any(names.holds(kind, _english(kind, label), value) for label in said if label.count(" ") < 4)


def sibling_password(hit: Hit) -> bool:
    return _sibling("password", hit)


def sibling_credential(hit: Hit) -> bool:
    return _sibling("credential", hit)


def manifest(kind: str, text: str, places: Iterable[int]) -> Spans:
    """The data of a Kubernetes Secret, whatever its names."""
    edges = [0, *(edge.start() for edge in _DOCUMENT.finditer(text)), len(text)]
    for start, end in pairwise(edges):
        if _SECRET_KIND.search(text, start, end):
            for block in _DATA.finditer(text, start, end):
                for entry in _ENTRY.finditer(text, *block.span(2)):
                    if names.could_be_secret(entry["secret"]):
                        yield entry.span("secret")
