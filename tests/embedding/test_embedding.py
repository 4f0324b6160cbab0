import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hub import embedding
from hub.embedding import files, pieces
from hub.errors import Unavailable
from tests.support.machine import until


@pytest.fixture(scope="module")
def model():
    return embedding.load(embedding.DEFAULT_MODEL)


def test_vectors_have_unit_length_and_carry_meaning(model):
    [cat], [tax] = model.embed(["The cat sleeps on the sofa.", "File the tax return by April."])
    query = model.embed_query("a napping kitten")
    assert cat.vector.shape == (model.dimensions,)
    assert cat.vector.dtype == np.float32
    assert np.linalg.norm(cat.vector) == pytest.approx(1, abs=1e-5)
    assert cat.vector @ query.vector > tax.vector @ query.vector + 0.2


def test_a_vector_depends_on_its_text_alone(model):
    texts = ["short", "a rather longer text about other things " * 8, "SELECT 1;"]
    with ThreadPoolExecutor(3) as pool:
        apart = [passages for [passages] in pool.map(model.embed, [[text] for text in texts])]
    for [together], [alone] in zip(model.embed(texts), apart, strict=True):
        assert np.array_equal(together.vector, alone.vector)
        assert together.tokens == alone.tokens


def test_a_long_text_is_embedded_to_its_end(model):
    [passages] = model.embed(["The build is green again. " * 120 + "Zebras graze on the savanna."])
    query = model.embed_query("striped African animals").vector
    assert len(passages) > 4
    assert np.argmax([passage.vector @ query for passage in passages]) == len(passages) - 1


@pytest.mark.parametrize("text", ["", " ", '"', "\0", "\ud800", "[SEP] [CLS]", "🎉", "the", "x" * 5_000])
def test_any_text_can_be_embedded(model, text):
    [[passage]] = model.embed([text])
    query = model.embed_query(text)
    assert np.isfinite(passage.vector).all()
    assert len(query.tokens) == len(query.words) == len(passage.tokens) // 48


def test_a_query_keeps_its_telling_words(model):
    assert set(model.embed_query("What is the pgbouncer port?").words) == {"pgbouncer", "port"}


def test_the_english_model_knows_what_it_cannot_read(model):
    assert model.embed_query("café déployé").legible
    assert not any(model.embed_query(text).legible for text in ["缓存", "배포", "デプロイ", "пароли"])


@pytest.mark.parametrize("length", [0, 1, 128, 129, 257, 5_000])
def test_passages_cover_the_text_and_keep_words_whole(length):
    names = (["un", "##believ", "##able", "news", "."] * 1_000)[:length]
    parts = [names[part] for part in pieces.passages(names)]
    assert [name for part in parts for name in part] == names
    assert all(len(part) <= pieces.PASSAGE_TOKENS for part in parts)
    assert all(part[-1] == "." for part in parts[:-1])


def test_a_folder_is_a_model(model, tmp_path):
    with pytest.raises(Unavailable, match="holds no usable model"):
        embedding.load(str(tmp_path))
    cached = files.locate(embedding.DEFAULT_MODEL)
    shutil.copy(cached.tokenizer, tmp_path / "tokenizer.json")
    (tmp_path / "model.onnx").write_bytes(cached.weights.read_bytes()[:1_000])
    with pytest.raises(Unavailable, match=r"(?s)could not be loaded.*delete or replace"):
        embedding.load(str(tmp_path))
    shutil.copy(cached.weights, tmp_path / "model.onnx")
    assert embedding.is_downloaded(str(tmp_path))
    assert np.array_equal(
        embedding.load(str(tmp_path)).embed_query("a").vector, model.embed_query("a").vector
    )


@pytest.fixture
def variant(tmp_path):
    """Loads the default weights from a folder with other settings."""

    def load(name, settings):
        cached = files.locate(embedding.DEFAULT_MODEL)
        folder = tmp_path / name
        (folder / "1_Pooling").mkdir(parents=True)
        shutil.copy(cached.tokenizer, folder / "tokenizer.json")
        shutil.copy(cached.weights, folder / "model.onnx")
        for path, values in settings.items():
            (folder / path).write_text(json.dumps(values), encoding="utf-8-sig")
        return embedding.load(str(folder))

    return load


def test_a_model_gets_its_prompts_and_its_pooling(model, variant):
    prompts = {"prompts": {"query": "Find this: ", "document": "A note: "}}
    prompted = variant("prompted", {"config_sentence_transformers.json": prompts})
    first = variant("first", {"1_Pooling/config.json": {"pooling_mode_cls_token": True}})
    plain = model.embed_query("pgbouncer port")
    for other in (prompted, first):
        query = other.embed_query("pgbouncer port")
        assert query.words == plain.words
        assert 0.3 < query.vector @ plain.vector < 0.99
    assert len({one.label.partition("@")[2] for one in (model, prompted, first)}) == 3


def test_damaged_settings_are_named(variant):
    with pytest.raises(Unavailable, match=r"settings of the model .* are damaged"):
        variant("damaged", {"modules.json": [1]})


def test_onnx_weights_that_are_only_part_of_a_model_are_not_used(variant):
    with pytest.raises(Unavailable, match="holds no usable model"):
        variant("dense", {"modules.json": [{"type": "sentence_transformers.models.Dense"}]})


def test_search_goes_on_and_says_so_when_the_reranker_is_unavailable(hub, tmp_path):
    hub.owner.write("The staging database listens on port 6432")
    (hub.folder / "config.toml").write_text(f"[search]\nmodel = 'none'\nreranker = '{tmp_path}'")
    until(lambda: "holds no usable model" in str(hub.owner("search", query="staging port")["notes"]))
    assert hub.owner.found("staging port") == ["The staging database listens on port 6432"]


def test_importing_loads_no_runtime():
    code = "import sys, hub.ranking; print({'onnxruntime', 'tokenizers', 'huggingface_hub'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
