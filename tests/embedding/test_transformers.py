"""The sentence-transformers extra, through real hubs in the environment of .ci/setup/transformers.sh."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.support import machine as machine_module
from tests.support.machine import until

HUB = os.environ.get("HUB_TEST_TRANSFORMERS", "")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(900),
    pytest.mark.skipif(not HUB, reason="source .ci/setup/transformers.sh first"),
]

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
E5 = "intfloat/e5-small-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

BACKUP = "The database is backed up every night at two."
PEANUTS = "Priya is allergic to peanuts."
RELEASE = "We never release new versions on Fridays."
NOTES = [BACKUP, PEANUTS, RELEASE, "Logs are kept for thirty days.", "The office cat is called Biscuit."]


@pytest.fixture(autouse=True)
def extra(monkeypatch):
    monkeypatch.setattr(machine_module, "HUB", HUB)


def use(machine, **settings):
    machine.configure("[search]\n" + "".join(f"{name} = '{value}'\n" for name, value in settings.items()))


def state(machine):
    time.sleep(0.5)  # each poll is a process, which would take a core from the model
    model = machine.json("status")["model"]
    assert not model["problem"]
    return model


def settle(machine):
    until(lambda: (model := state(machine))["state"] == "ready" and not model["pending"], 600)


def fill(machine, texts):
    (machine.home / "notes.jsonl").write_text("\n".join(json.dumps({"content": text}) for text in texts))
    machine.run("import", "notes.jsonl")
    settle(machine)


def python(code, *arguments):
    command = [Path(HUB).with_name("python"), "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_multilingual_model_recalls_across_languages(machine):
    use(machine, model=MULTILINGUAL)
    long = "The build is green again. " * 120 + "Zebras graze on the savanna."
    key = "Der Schlüssel zum Serverraum liegt beim Empfang."
    fill(machine, [*NOTES, long, key])
    agent = machine.stdio("claude")
    for query, wanted in {
        "Wann wird die Datenbank gesichert?": BACKUP,
        "¿Quién tiene alergia a los cacahuetes?": PEANUTS,
        "周五可以发布新版本吗": RELEASE,
        "Когда делается резервная копия базы данных?": BACKUP,
        "where is the key to the server room": key,
    }.items():
        assert agent.found(query)[:1] == [wanted], query
    assert agent.found("des zèbres qui broutent")[0].startswith("The build is green")
    assert agent.found("Wie hoch ist der Mount Everest?") == []


def test_a_new_model_re_embeds_in_the_background_and_resumes(machines):
    machine = machines(model=True)
    fill(machine, [f"Parcel {number} left dock {number % 17} on time." for number in range(1000)] + NOTES)
    assert machine.contents("recall", "nut intolerance")[0] == PEANUTS

    use(machine, model=E5)
    until(lambda: (model := state(machine))["state"] == "ready" and model["pending"] < 950, 600)
    left = state(machine)["pending"]
    # Both models have 384 dimensions, so only the labels keep their vectors apart.
    reply = machine.json("recall", "Priya peanuts", "--explain")
    assert reply["memories"][0]["content"] == PEANUTS
    assert "until their vectors catch up" in str(reply["notes"])
    machine.kill_hub()
    machine.run("start")

    resumed = until(lambda: (model := state(machine))["state"] == "ready" and model, 600)
    assert 0 < resumed["pending"] <= left
    settle(machine)
    assert machine.contents("recall", "who has a nut allergy")[0] == PEANUTS
    # Uncentred, this model gives any two texts a cosine above 0.6.
    assert machine.contents("recall", "Who painted the Sistine Chapel?") == []

    # What a hub finds after the change is what it would find had it never had another model.
    fresh = machines()
    use(fresh, model=E5)
    fill(fresh, NOTES)
    meanings = [
        one.json("recall", "who has a nut allergy", "--explain")["memories"][0]["explain"]["signals"][
            "meaning"
        ]
        for one in (machine, fresh)
    ]
    assert meanings[0] == pytest.approx(meanings[1], abs=0.002)


def test_a_reranker_loads_in_the_background_and_reorders(machine):
    answer = "About 3.5 million people live in Berlin."
    texts = [answer, "How many people live in Berlin? Nobody at lunch knew.", *NOTES]
    for text in texts:
        machine.run("remember", text)
    query = "How many people live in Berlin?"
    assert machine.contents("recall", query)[0] != answer

    use(machine, model="none", reranker=RERANKER)
    assert "reranker is still loading" in str(machine.json("recall", query)["notes"])
    until(lambda: "rerank" not in str(machine.json("recall", query).get("notes")), 600)
    hits = machine.json("recall", query, "--explain")["memories"]
    gains = {hit["content"]: hit["explain"]["signals"]["reranker"] for hit in hits}
    assert max(gains, key=gains.get) == answer
    scores = [hit["explain"]["score"] for hit in hits]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] == pytest.approx(sum(hits[0]["explain"]["signals"].values()), abs=0.01)

    use(machine, model="none", reranker=E5)
    until(lambda: "not a cross-encoder" in str(machine.json("recall", query)["notes"]), 600)


COMPARE = """
import json, sys
from hub import embedding
from hub.embedding import files
from hub.embedding.transformers import Transformer
from sentence_transformers import SentenceTransformer

found = files.locate(sys.argv[1])
ours, theirs = Transformer(found), SentenceTransformer(str(found.folder), device="cpu")
texts = ["a rather longer text about other things " * 8, "short", "SELECT 1;"]
rows = [ours.encode(text)[0] for text in texts]
outputs = ours.run(ours.encode("query:")[0], rows)
model = embedding.load(sys.argv[1])
print(json.dumps({
    "cosines": [float(one.pooled @ own) for one, own in zip(outputs, theirs.encode(texts, prompt="query: "))],
    "spare rows": [len(one.tokens) - len(row) for one, row in zip(outputs, rows)],
    "odd texts": len(model.embed(["", " ", "\\0", "\\ud800", "[SEP]", "x" * 5000])),
    "words": sorted(set(model.embed_query("What is the pgbouncer port?").words)),
}))
"""


def test_vectors_are_those_of_the_library():
    report = python(COMPARE, E5)
    assert report.pop("cosines") == pytest.approx([1, 1, 1], abs=1e-4)
    assert report == {"spare rows": [0, 0, 0], "odd texts": 6, "words": ["pgbouncer", "port"]}


def test_the_default_model_gives_the_same_vectors_on_either_tokenizers(model):
    text = "Café [SEP] pgbouncer 缓存 " * 40
    code = (
        "import sys; from hub import embedding as e\n"
        "print([one.vector.tolist() for one in e.load(e.DEFAULT_MODEL).embed([sys.argv[1]])[0]])"
    )
    [ours] = model("Xenova/all-MiniLM-L6-v2").embed([text])
    for theirs, passage in zip(python(code, text), ours, strict=True):
        assert theirs @ passage.vector == pytest.approx(1, abs=1e-3)


def test_a_folder_is_a_model_but_its_code_never_runs(machine, tmp_path):
    code = "import json, sys, hub.embedding as e; print(json.dumps(str(e.files.locate(sys.argv[1]).folder)))"
    cached, folder, ran = Path(python(code, E5)), tmp_path / "mine", tmp_path / "ran"
    folder.mkdir()
    for path in cached.iterdir():
        if path.name != "modules.json":
            (folder / path.name).symlink_to(path)
    (folder / "own.py").write_text(f"open({str(ran)!r}, 'w').close()\nclass Module: pass")
    (folder / "modules.json").write_text('[{"idx": 0, "name": "0", "path": "", "type": "own.Module"}]')
    use(machine, model=folder)
    machine.run("start")
    assert "could not be loaded" in until(lambda: machine.json("status")["model"]["problem"], 600)
    assert not ran.exists()

    (folder / "modules.json").write_bytes((cached / "modules.json").read_bytes())
    until(lambda: machine.json("status")["model"]["state"] == "ready", 600)
    fill(machine, NOTES)
    assert machine.contents("recall", "who has a nut allergy")[0] == PEANUTS
