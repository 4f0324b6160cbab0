"""Triggers from a rule's text."""

import pytest

from hub.model import Content
from hub.triggers import derive, of


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Never edit src/generated/api.ts.", ["src/generated/api.ts"]),
        ("`docs/sdk/**` and `loq.toml` are generated", ["docs/sdk/**", "**/loq.toml"]),
        ("Do not touch vendor/ by hand", ["**/vendor/"]),
        ("Regenerate `*.pb.go` after a change", ["*.pb.go"]),
        ("Edit `CLAUDE.md`, as the other is a link", ["**/CLAUDE.md"]),
    ],
)
def test_a_named_path_is_a_trigger(text, files):
    assert derive(text)[:2] == (tuple(files), ())


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("Never run git push --force on main.", ["git push --force"]),
        ("`git commit --no-verify` is forbidden", ["git commit --no-verify"]),
        ("Always use `cargo test --locked`", ["cargo test"]),
        ("Run `uv run pytest -n auto` for speed", ["pytest"]),
        ("`gh pr create --draft` opens it", ["gh pr create"]),
        ("Use pnpm, not npm or yarn.", ["npm", "yarn"]),
        ("Don't use `rm -rf build`", ["rm -rf"]),
    ],
)
def test_a_named_command_is_a_trigger(text, commands):
    assert derive(text)[:2] == ((), tuple(commands))


@pytest.mark.parametrize(
    "text",
    [
        "We use Node.js and/or CI/CD, e.g. v1.2.3, and make sure to go test it.",
        "Call `os.path.join` with `application/json` on `origin/main`.",
        "See `docs/style.md`, [the guide](docs/a.md) or https://example.com/a/b.py.",
        "Follow CONTRIBUTING.md for all of `src/` and `*.py`.",
        "Check `git status` first.",
        "For example:\n```sh\ngit push\ncat a/b.py\n```",
        "The parts are `a/a.py`, `a/b.py`, `a/c.py`, `a/d.py` and `a/e.py`.",
        "`[" * 20_000,
    ],
    ids=lambda text: text[:20],
)
def test_a_passing_mention_is_none(text):
    assert derive(text)[:2] == ((), ())


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"type": "guideline"}, (("src/a.ts",), (), True)),
        ({"content": "Never edit src/a.ts"}, (("src/a.ts",), (), True)),
        ({"type": "guideline", "commands": ["make"]}, ((), ("make",), False)),
        ({}, ((), (), False)),
        ({"type": "document", "files": ["a.md"]}, ((), (), False)),
        ({"type": "error_pattern", "files": ["a.py"], "data": {"signature": "x"}}, ((), (), False)),
    ],
)
def test_only_a_rule_with_no_written_trigger_gets_derived_ones(fields, expected):
    assert tuple(of(Content(**{"content": "src/a.ts is generated", **fields}))) == expected
