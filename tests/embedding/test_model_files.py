"""Models are fetched once and checked, in each layout that the cache can have."""

import json
import sys
from pathlib import Path

import pytest

from hub.embedding import DEFAULT_MODEL, files
from hub.home import extras
from tests.support import model_hub
from tests.support.machine import until

WEIGHTS = "onnx/model_quantized.onnx"
LOCATE = """
import json, sys
from hub.embedding import files
from hub.errors import Unavailable
sys.modules["sentence_transformers"] = None
report = {"had": files.is_downloaded(sys.argv[1]), "progress": []}
try:
    report["weights"] = str(files.locate(sys.argv[1], lambda *step: report["progress"].append(step)).weights)
except Unavailable as error:
    report["error"] = str(error)
print(json.dumps(report))
"""
# Copies carry no checksum of their own.
CHECKED = [*((DEFAULT_MODEL, one) for one in model_hub.LAYOUTS), ("our/model", "xet"), ("our/model", "links")]


@pytest.fixture
def mirror():
    models = {
        "our/model": {WEIGHTS: b"weights" * 1_000, "tokenizer.json": b"{}"},
        "our/torch": {"model.safetensors": b"weights", "tokenizer.json": b"{}"},
        DEFAULT_MODEL: model_hub.default_files(),
    }
    with model_hub.serving(models) as server:
        yield server


@pytest.fixture
def locate(mirror, tmp_path):
    return lambda name, layout="xet", **env: json.loads(mirror.python(tmp_path, layout, LOCATE, name, **env))


def damage(path):
    """Keeps its size, which is all that the client checks."""
    Path(path).chmod(0o600)
    Path(path).write_bytes(Path(path).read_bytes()[::-1])


def test_search_is_by_meaning_offline_after_a_xet_download(machines, tmp_path):
    cache = model_hub.default_cache(tmp_path)
    [weights] = cache.rglob("*.onnx")
    assert weights.resolve().parents[1] == cache / "hub" / "blobs"
    assert weights.resolve().name != files.sha256(weights)
    machine = machines(model=True)
    machine.env |= {"HF_HOME": str(cache), "HF_HUB_OFFLINE": "1"}
    machine.run("remember", "The cat sleeps on the sofa")
    assert until(lambda: machine.contents("recall", "feline napping")) == ["The cat sleeps on the sofa"]


@pytest.mark.parametrize(("name", "layout"), CHECKED)
def test_a_model_is_downloaded_once_and_again_if_damaged(mirror, locate, name, layout):
    first, size = locate(name, layout), sum(map(len, mirror.models[name].values()))
    assert not first["had"]
    assert first["progress"] == sorted(first["progress"])
    assert (first["progress"][0], first["progress"][-1]) == ([0, size], [size, size])

    mirror.requests.clear()
    assert locate(name, layout) == {"had": True, "progress": [], "weights": first["weights"]}
    assert mirror.requests == []

    folder = Path(first["weights"]).parents[1]
    for path in mirror.models[name]:
        damage(folder / path)
    assert locate(name, layout)["weights"] == first["weights"]
    assert {path: (folder / path).read_bytes() for path in mirror.models[name]} == mirror.models[name]


@pytest.mark.skipif(sys.platform == "win32", reason="without symbolic links a file's blob is unknown")
@pytest.mark.parametrize("layout", ["xet", "links"])
def test_what_a_killed_download_left_is_removed(locate, layout):
    weights = Path(locate("our/model", layout)["weights"])
    blob = weights.parent / weights.readlink()
    blob.unlink()
    partial = Path(f"{blob}.0a1b2c3d.incomplete")
    partial.write_bytes(b"wei")
    assert Path(locate("our/model", layout)["weights"]).exists()
    assert not partial.exists()


def test_another_model_loads_from_copies(locate):
    weights = locate("our/model", "copies")["weights"]
    assert locate("our/model", "copies", HF_HUB_OFFLINE="1")["weights"] == weights


@pytest.mark.parametrize("commit", [files.DEFAULT_REVISION, "b" * 40])
def test_the_default_model_fetched_as_main_works_offline_unless_damaged(locate, tmp_path, commit):
    model_hub.default_cache(tmp_path, "links", commit)
    weights = locate(DEFAULT_MODEL, HF_HUB_OFFLINE="1")["weights"]
    assert commit in weights
    damage(weights)
    cause = "does not match its checksum" if commit == files.DEFAULT_REVISION else "could not be downloaded"
    assert cause in locate(DEFAULT_MODEL, HF_HUB_OFFLINE="1")["error"]


def test_other_bytes_are_never_taken_for_the_default_model(mirror, locate):
    genuine = mirror.models[DEFAULT_MODEL][WEIGHTS]
    mirror.models[DEFAULT_MODEL][WEIGHTS] = b"other weights, under their own hash"
    assert "does not match its checksum" in locate(DEFAULT_MODEL)["error"]
    assert not any("/main/" in path for path in mirror.requests)
    mirror.models[DEFAULT_MODEL][WEIGHTS] = genuine
    assert Path(locate(DEFAULT_MODEL)["weights"]).read_bytes() == genuine


def test_a_garbled_download_is_refused_and_leaves_no_trap(mirror, locate):
    mirror.garbles = True
    assert "does not match its checksum" in locate("our/model")["error"]
    mirror.garbles = False
    assert (Path(locate("our/model")["weights"]).parents[1] / "tokenizer.json").read_bytes() == b"{}"


def test_a_pytorch_model_names_the_extra_before_any_download(mirror, locate):
    assert extras.install_command("sentence-transformers") in locate("our/torch")["error"]
    assert not any("safetensors" in path for path in mirror.requests)


def test_an_unknown_model_is_named_in_the_error(locate):
    assert "our/typo could not be downloaded" in locate("our/typo")["error"]
