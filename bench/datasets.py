"""Public data sets as stores of memories with questions. Each loader takes the folder that holds them all.

locomo/*.json            LoCoMo (Maharana et al., 2024), CC BY-NC 4.0
longmemeval/*.jsonl.gz   LongMemEval-S (xiaowu0162/LongMemEval), MIT
gitbugs/hadoop_*.csv     GitBugs (av9ash/gitbugs), CC BY 4.0
devmembench/*.json       DevMemBench (prosperitypirate/codexfi), MIT
"""

import csv
import gzip
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path


@dataclass(frozen=True)
class Memory:
    ref: str
    content: str
    session: str | None = None
    created_at: datetime | None = None


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    refs: frozenset[str] = frozenset()  # the memories that answer it, where those are labelled
    sessions: frozenset[str] = frozenset()
    asked_at: datetime | None = None
    own_ref: str | None = None  # the report that the question was taken from, which is no hit


@dataclass(frozen=True)
class Store:
    name: str
    memories: list[Memory]
    questions: list[Question]


def locomo(data: Path) -> list[Store]:
    """A store for each conversation, a memory for each turn; questions of categories 1-4 with evidence."""
    stores = []
    for sample in (sample for path in _files(data, "locomo/*.json") for sample in _json(path)):
        talk = sample["conversation"]
        memories = [
            Memory(
                turn["dia_id"],
                f"{turn['speaker']}: {turn['text']}",
                session,
                _time(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y"),
            )
            for session in talk
            if re.fullmatch(r"session_\d+", session)
            for turn in talk[session]
        ]
        session_of = {memory.ref: memory.session for memory in memories}
        questions = []
        for item in sample["qa"]:
            refs = frozenset(re.findall(r"D\d+:\d+", " ".join(item["evidence"]))).intersection(session_of)
            if refs and item["category"] != 5:
                sessions = frozenset(session_of[ref] for ref in refs)
                questions.append(Question(item["question"], str(item["category"]), refs, sessions))
        stores.append(Store(sample["sample_id"], memories, questions))
    return stores


def longmemeval(data: Path) -> list[Store]:
    """A store for each question, a memory for each turn. Sessions are renamed: their ids mark the answers."""
    stores = []
    for path in _files(data, "longmemeval/*.jsonl.gz"):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            stores += [_haystack(json.loads(line)) for line in lines]
    return stores


def _haystack(item: dict) -> Store:
    layout = "%Y/%m/%d (%a) %H:%M"
    memories, refs, names = [], set(), {}
    columns = item["haystack_session_ids"], item["haystack_dates"], item["haystack_sessions"]
    for source, date, turns in zip(*columns, strict=True):
        session = names.setdefault(source, f"s{len(names)}")
        for turn in turns:
            if turn["content"].strip():
                memories.append(Memory(f"t{len(memories)}", turn["content"], session, _time(date, layout)))
                if turn.get("has_answer"):
                    refs.add(memories[-1].ref)
    sessions = frozenset(names[source] for source in item["answer_session_ids"])
    asked_at = _time(item["question_date"], layout)
    question = Question(item["question"], item["question_type"], frozenset(refs), sessions, asked_at)
    return Store(item["question_id"], memories, [question])


def hadoop(data: Path) -> list[Store]:
    """A memory for each report, cut at 500 characters. A later duplicate's summary asks for the earlier."""
    csv.field_size_limit(2**30)
    reports = {row["Issue id"]: row for row in _rows(data, "gitbugs/hadoop_bugs.csv")}
    earlier: dict[str, set[str]] = {}
    for row in _rows(data, "gitbugs/hadoop_duplicates.csv"):
        for other in re.findall(r"\d+", row["Duplicate id"]):
            first, second = sorted((row["Issue id"], other), key=int)
            if first != second and first in reports and second in reports:
                earlier.setdefault(second, set()).add(first)
    memories = [Memory(ref, f"{row['Summary']}\n{row['Description']}"[:500]) for ref, row in reports.items()]
    questions = [
        Question(reports[ref]["Summary"], "duplicate", frozenset(refs), own_ref=ref)
        for ref, refs in earlier.items()
    ]
    return [Store("hadoop", memories, questions)]


def devmembench(data: Path) -> list[Store]:
    """A memory for each message. Questions without an answer are left out."""
    memories = [
        Memory(
            f"{session['sessionId']}:{number}",
            message["content"],
            session["sessionId"],
            _time(session["metadata"]["date"], "%Y-%m-%d"),
        )
        for session in _json(_files(data, "devmembench/sessions.json")[0])
        for number, message in enumerate(session["messages"])
    ]
    questions = [
        Question(item["question"], item["questionType"], sessions=frozenset(item["haystackSessionIds"]))
        for item in _json(_files(data, "devmembench/questions.json")[0])
        if item["haystackSessionIds"]
    ]
    return [Store("devmembench", memories, questions)]


def _files(data: Path, pattern: str) -> list[Path]:
    if found := sorted(data.glob(pattern)):
        return found
    raise SystemExit(f"{data} has no {pattern}. bench/datasets.py says where each data set comes from.")


def _json(path: Path) -> list[dict]:
    return json.loads(path.read_bytes())


def _rows(data: Path, pattern: str) -> list[dict[str, str]]:
    with _files(data, pattern)[0].open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _time(text: str, layout: str) -> datetime:
    return datetime.strptime(text, layout).replace(tzinfo=UTC)
