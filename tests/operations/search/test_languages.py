"""Word forms in other languages."""

import pytest

from hub.store import derived
from hub.text import forms
from hub.vocabulary import MULTILINGUAL_MODEL
from tests.support.machine import files_holding

NOTES = {
    "Резервные копии базы хранятся семь дней.": ["резервная копия", "хранится"],
    "Миграции запускает только дежурный инженер.": ["миграция"],
    "Отчёты для бухгалтерии формируются ночью.": ["отчёт", "отчет"],
    "Рахунки надсилаємо постачальникам щопонеділка.": ["рахунок", "постачальник", "рахунків", "надсилати"],
    "Фактурите се изпращат в петък.": ["фактура"],
    "Die Rechnungen werden montags verschickt.": ["Rechnung"],
    "Les sauvegardes de l'entrepôt sont chiffrées.": ["chiffrer", "entrepôts"],
    "Los despliegues se revisan cada viernes.": ["revisar"],
    "Laskut tarkistetaan aamulla.": ["laskuja", "aamu"],
    "Yedekler her gece alınır.": ["yedek"],
    "Hasła zmieniamy co miesiąc.": ["hasło"],
    "Τα αντίγραφα κρατούνται επτά ημέρες.": ["αντίγραφο"],
    "تحفظ النسخ في الخوادم": ["خوادم"],
    "किताबें अलमारी में हैं": ["किताब"],
    "ანგარიშები იგზავნება ორშაბათს": ["ანგარიში"],
}


@pytest.mark.parametrize("with_model", [False, True], ids=["keyword", "hybrid"])
def test_another_form_of_a_word_finds_its_note(hubs, with_model):
    hub = hubs(model=with_model)
    hub.owner("upload", items=[*NOTES, "Deploys go out on Tuesdays."])
    if with_model:
        hub.settle()
    for note, queries in NOTES.items():
        for query in queries:
            hits = hub.owner("search", query=query)["memories"]
            assert [one["content"] for one in hits[:1] if not one.get("weak")] == [note], query
    assert hub.owner("search", query="погода")["memories"] == []


@pytest.mark.parametrize(
    "text", ["Use pnpm", "Ask José about the café.", "Run `la cosa de los` for os.path", "数据库每天备份"]
)
def test_a_note_that_needs_no_stems_gets_none(text):
    assert forms.of_text(text) == []


def test_an_english_question_looks_for_no_other_languages_forms():
    assert forms.of_query("Where is the general data?") == {}


def test_notes_from_before_get_their_stems_at_the_next_start(hubs, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr(forms, "of_text", lambda text: [])
        before.setattr(derived, "VERSION", "2")
        hub = hubs()
        hub.owner.write("Миграции запускает дежурный.")
        assert hub.owner("search", query="миграция")["memories"] == []
    hub.close()
    hub = hubs(folder=hub.folder)
    assert len(hub.owner("search", query="миграция")["memories"]) == 1


def test_a_hidden_or_erased_note_is_not_found_by_its_stems(hub):
    id = hub.agent("codex").write("Миграции запускает дежурный.", private=True)
    assert hub.agent("cursor")("search", query="миграция")["memories"] == []
    hub.owner("erase", ids=[id])
    assert files_holding(hub.folder, "≈миграц") == []


def test_the_doctor_names_the_command_for_a_multilingual_model(machines):
    machine = machines(model=True)
    machine.run("import", "-", input="\n".join([*list(NOTES)[:3], "Deploys go out on Tuesdays."]))
    said = machine.run("doctor")
    assert "3 of 4 memories are not in English" in said
    assert f"hub start --model {MULTILINGUAL_MODEL}" in " ".join(said.split())
    assert "search goes on with Xenova" in machine.error("start", "--model", machine.home)
    assert machine.json("start")["search"] == "hybrid"
    assert machine.json("start", "--model", "none")["search"] == "keyword"
