"""The manual agrees with the product."""

import re
import shlex
from pathlib import Path

import pytest

from docs import arguments, generate
from hub.arguments import FILE
from hub.cli import MODULES, commands

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("[cp]*/README.md"))]


def read(page):
    return page.read_text(encoding="utf-8")


def test_the_generated_arguments_are_current():
    assert read(Path(FILE)) == arguments.text(), "Run `python -m docs.generate`."


def test_the_reference_is_current():
    stale = [name for name, text in generate.pages().items() if read(generate.FOLDER / name) != text]
    assert stale == [], "Run `python -m docs.generate`."


def test_the_reference_names_each_variable():
    used = {name for path in ROOT.glob("hub/**/*.py") for name in re.findall(r'"(HUB_[A-Z_]+)"', read(path))}
    assert used == set(re.findall(r"^\| `(HUB_\w+)`", generate.pages()["settings.md"], re.M))


def test_the_readme_leads_to_each_page():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in read(PAGES[0])] == []


def test_the_readmes_figures_are_those_measured():
    table = read(PAGES[0]).partition("## Figures")[2].partition("\n## ")[0]
    quoted = re.findall(r"\d[\d.]* (?:ms|of \d+)|\d\.\d{3}", table)
    measured = read(ROOT / "docs" / "measurements.md")
    assert quoted
    assert [figure for figure in quoted if f" {figure} " not in measured] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_links_and_commands_exist(page):
    text = read(page)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
    commands.load(MODULES)
    scripts = "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).replace("\\\n", " ")
    for line in re.findall(r"^hub (.*)", scripts, re.M):
        words = shlex.split(re.split(r" [|<>] | && ", line)[0], comments=True)
        length = 2 if " ".join(words[:2]) in commands.COMMANDS else 1
        commands.parser(commands.COMMANDS[" ".join(words[:length])]).parse_args(words[length:])
