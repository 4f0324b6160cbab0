"""Measures the scrubber's misses and false alarms, with detect-secrets beside it if that is installed.

    python bench/scrub.py [DATA_FOLDER [MORE_TEXT_FOLDER ...]] [--shapes FILE ...] [--seed N] [--show]

DATA_FOLDER holds pii/*.json (presidio-research), gitbugs/hadoop_bugs.csv and adrs/. In the other folders,
each string of a .json or .jsonl file is a text of its own. Without folders, only shapes are measured.

A file of shapes is a JSON object of lists, each reported under its name. An entry is one of:
  {"text": "Pwd={@@};", "value": "16 letters and digits"}   a secret of that form stands at @@
  "cat config/master.key", under a name that starts with "commands"   its whole output is a secret
  any other string                                           it must not change
"""

import argparse
import base64
import csv
import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from pathlib import Path

from scrub_secrets import B62, B64, HEX, NUM, Sample, samples

from hub.scrub import Scrubber

PII = ("EMAIL_ADDRESS", "CREDIT_CARD", "IBAN_CODE", "US_SSN", "PHONE_NUMBER")
MARKER = re.compile(r"\[REDACTED:[\w-]+\]")
SHAPES = sorted(Path(__file__).parent.glob("scrub_shapes*.json"))
VALUES_A_SHAPE = 20
Peer = Callable[[str, str], int]


@contextmanager
def detect_secrets() -> Iterator[Peer | None]:
    """Counts what its default plugins and filters find in a file with this text and suffix."""
    try:
        from detect_secrets.core.scan import scan_file
        from detect_secrets.settings import default_settings
    except ImportError:
        print("detect-secrets is not installed (pip install -e '.[bench]'), so its columns are empty.")
        yield None
        return
    with tempfile.TemporaryDirectory() as folder, default_settings() as settings:
        settings.disable_filters("detect_secrets.filters.common.is_ignored_due_to_verification_policies")

        def count(text: str, suffix: str) -> int:
            path = Path(folder, f"sample.{suffix}")
            path.write_bytes(f"{text}\n".encode())
            return len({(found.line_number, found.secret_hash) for found in scan_file(str(path))})

        yield count


def removed(sample: Sample, scrubbed: str) -> bool:
    """No six characters in a row of the secret are left, other than any its surroundings hold too."""
    around = sample.text
    for line in sample.secret.split():
        around = around.replace(line, " ")
    left = MARKER.sub(" ", scrubbed)
    pieces = (line[at : at + 6] for line in sample.secret.split() for at in range(max(1, len(line) - 5)))
    return not any(piece in left and piece not in around for piece in pieces)


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.2%})"


def measure_secrets(scrubber: Scrubber, peer: Peer | None, seed: int, show: bool) -> None:
    total, ours, theirs = Counter(), Counter(), Counter()
    for sample in samples(seed):
        scrubbed = scrubber.scrub(sample.text).text
        gone = removed(sample, scrubbed)
        flagged = bool(peer and peer(sample.text, sample.suffix))
        for family in (sample.family, "all"):
            total[family] += 1
            ours[family] += gone
            theirs[family] += flagged
        if show and not gone:
            print(f"  missed: {scrubbed[:160]!r}")
    print(f"\n{'Secrets':22}{'hub removed':24}detect-secrets flagged")
    for family in sorted(total, key=lambda name: name == "all"):
        beside = share(theirs[family], total[family]) if peer else ""
        print(f"{family:22}{share(ours[family], total[family]):24}{beside}")


def made_up(form: str, chance: random.Random) -> str:
    if form.startswith("base64 of"):
        password = made_up("16 letters and digits", chance)
        login = {"auths": {"registry.example": {"username": "ci", "password": password}}}
        plain = chance.choice([f"postgres://app:{password}@db:5432/shop", json.dumps(login)])
        return base64.b64encode(plain.encode()).decode()
    alphabets = {"letters and digits": B62, "hex digits": HEX, "digits": NUM, "base64 characters": B64}
    length, _, alphabet = form.partition(" ")
    if not length.isdigit() or alphabet not in alphabets:
        raise SystemExit(
            f"A shape's value is {form!r}. Use `base64 of ...`, or a length and one of {[*alphabets]}."
        )
    while True:
        value = "".join(chance.choices(alphabets[alphabet], k=int(length)))
        if alphabet != "letters and digits" or int(length) < 2 or not (value.isalpha() or value.isdigit()):
            return value


def try_shape(
    scrubber: Scrubber, peer: Peer | None, group: str, shape: dict | str, seed: int
) -> tuple[bool, bool]:
    """Whether hub is right with every value that is tried, and whether the peer is with the first."""
    chance = random.Random(f"{seed}{shape}")
    if isinstance(shape, str) and not group.startswith("commands"):
        return not scrubber.scrub(shape).findings, bool(peer and not peer(shape, "txt"))
    is_command = isinstance(shape, str)
    template = f"$ {shape}\n@@" if is_command else shape["text"]
    values = [
        made_up("32 hex digits" if is_command else shape["value"], chance) for _ in range(VALUES_A_SHAPE)
    ]
    right = True
    for value in values:
        sample = Sample(group, "txt", template.replace("@@", value), value)
        right &= removed(sample, scrubber.scrub(sample.text).text)
        if is_command:  # As a hook reports it.
            right &= removed(
                sample, scrubber.scrub_json({"command": shape, "output": f"{value}\n"})[0]["output"]
            )
    return right, bool(peer and peer(template.replace("@@", values[0]), "txt"))


def measure_shapes(scrubber: Scrubber, peer: Peer | None, path: Path, seed: int, show: bool) -> None:
    print(f"\n{path.name:62}{'hub right':20}detect-secrets right")
    for group, shapes in json.loads(path.read_bytes()).items():
        results = [try_shape(scrubber, peer, group, shape, seed) for shape in shapes]
        if results:
            ours, theirs = (share(sum(column), len(results)) for column in zip(*results, strict=True))
            print(f"{group[:60]:62}{ours:20}{theirs if peer else ''}")
        for shape, (right, _) in zip(shapes, results, strict=True):
            if show and not right:
                print(f"  wrong: {shape!r}")


def measure_pii(scrubber: Scrubber, folder: Path, show: bool) -> None:
    records = [record for path in sorted(folder.glob("*.json")) for record in json.loads(path.read_bytes())]
    halves = {"all": records, "second half": records[len(records) // 2 :]}
    for name, part in halves.items():
        total, gone = Counter(), Counter()
        for record in part:
            scrubbed = scrubber.scrub(record["full_text"])
            spans = [span for span in record["spans"] if span["entity_type"] in PII]
            for span in spans:
                sample = Sample("", "", record["full_text"], span["entity_value"])
                hit = span["entity_value"] not in scrubbed.text and removed(sample, scrubbed.text)
                total[span["entity_type"]] += 1
                gone[span["entity_type"]] += hit
                if show and not hit and name == "all":
                    print(f"  missed: {scrubbed.text[-160:]!r}")
            if not spans:
                total["others changed"] += 1
                gone["others changed"] += bool(scrubbed.findings)
        print(f"\nPersonal data, {name}")
        for kind in (*PII, "others changed"):
            if total[kind]:
                print(f"{kind:22}{share(gone[kind], total[kind])}")


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict) and "command" in value and "output" in value:
        yield f"$ {value['command']}\n{value['output']}"
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def texts_in(path: Path) -> list[str]:
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix not in (".json", ".jsonl"):
        return [text]
    documents = text.strip().split("\n") if path.suffix == ".jsonl" else [text]
    return list(strings([json.loads(document) for document in documents]))


def ordinary_texts(data: Path, more: list[Path]) -> dict[str, list[str]]:
    csv.field_size_limit(1 << 30)
    with open(data / "gitbugs" / "hadoop_bugs.csv", encoding="utf-8", newline="") as file:
        texts = {"hadoop": [f"{row['Summary']}\n{row['Description']}" for row in csv.DictReader(file)]}
    for folder in (data / "adrs", *more):
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        texts[folder.name] = [text for path in paths for text in texts_in(path)]
    return texts


def measure_alarms(scrubber: Scrubber, peer: Peer | None, texts: dict[str, list[str]], show: bool) -> None:
    """Every finding counts, rightful or not, so the rate is an upper bound on false alarms."""
    rows: dict[str, Counter] = {name: Counter() for name in (*texts, "all")}
    kinds = Counter()
    for name, documents in texts.items():
        for text in documents:
            scrubbed = scrubber.scrub(text)
            kinds.update(finding.kind for finding in scrubbed.findings)
            lines = sum(bool(line.strip()) for line in text.splitlines())
            counts = {"lines": lines, "hub": len(scrubbed.findings), "peer": peer(text, "md") if peer else 0}
            rows[name].update(counts)
            rows["all"].update(counts)
            if show and scrubbed.findings:
                old, new = text.split(), scrubbed.text.split()
                for tag, start, end, *_ in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                    if tag != "equal":
                        print(f"  found: {' '.join(old[max(0, start - 3) : end])[-160:]!r}")
    print(f"\n{'Ordinary text':22}{'non-blank lines':18}{'hub (per 1,000)':18}detect-secrets")
    for name, row in rows.items():
        ours, theirs = (f"{row[who]} ({1000 * row[who] / row['lines']:.2f})" for who in ("hub", "peer"))
        print(f"{name:22}{row['lines']:<18}{ours:18}{theirs if peer else ''}")
    print("hub's findings:", dict(kinds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("more", type=Path, nargs="*")
    parser.add_argument("--shapes", type=Path, nargs="+", default=SHAPES, metavar="FILE")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each miss and each finding")
    arguments = parser.parse_args()
    for path in arguments.shapes:
        if not path.is_file():
            parser.error(f"{path} is missing")
    needed = [arguments.data / name for name in ("pii", "gitbugs", "adrs")] if arguments.data else []
    for folder in (*needed, *arguments.more):
        if not folder.is_dir() or not any(folder.iterdir()):
            parser.error(f"{folder} is missing or empty")
    scrubber = Scrubber.load()
    with detect_secrets() as peer:
        for path in arguments.shapes:
            measure_shapes(scrubber, peer, path, arguments.seed, arguments.show)
        if not arguments.data:
            return
        measure_secrets(scrubber, peer, arguments.seed, arguments.show)
        measure_pii(scrubber, arguments.data / "pii", arguments.show)
        measure_alarms(scrubber, peer, ordinary_texts(arguments.data, arguments.more), arguments.show)


if __name__ == "__main__":
    main()
