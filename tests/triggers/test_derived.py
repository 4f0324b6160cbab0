"""Triggers from a rule's text."""

import pytest

from hub.triggers import derive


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
    assert derive(text) == (tuple(files), ())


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
    assert derive(text) == ((), tuple(commands))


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
    assert derive(text) == ((), ())
