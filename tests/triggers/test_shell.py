"""Which commands a line runs."""

import random

import pytest

from hub.triggers import read, shell, syntax


def run(line, **options):
    return [" ".join(words).replace(syntax.UNKNOWN, "?") for words in read(line, **options).commands]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a 1 && b || c; d | e |& f & g\nh", ["a 1", "b", "c", "d", "e", "f", "g", "h"]),
        ("bun run test 2>&1 | tail -3", ["bun run test", "tail -3"]),
        ("(cd api && make) ; { ls; }", ["cd api", "make", "ls"]),
        ('echo "at $(git rev-parse HEAD)" `date`', ["git rev-parse HEAD", "date", "echo at ? ?"]),
        ("diff <(a) <(b)", ["a", "b", "diff ? ?"]),
        ("echo 'a; $(b)' \"c && d\" e\\;f", ["echo a; $(b) c && d e;f"]),
        ("a \\\n  -b # c; d\ne#f", ["a -b", "e#f"]),
        ("a \\\r\n  -b\r\nc\r\n", ["a -b", "c"]),
        ("cat <<'EOF' && a\ngit push\nEOF\nb", ["cat", "a", "b"]),
        ("cat <<-A <<B\n\tx\n\tA\ny\nB\nz", ["cat", "z"]),
        ("git commit -m \"$(cat <<'EOF'\nIt's \"odd) `x`\nEOF\n)\" && a", ["cat", "git commit -m ?", "a"]),
        ("x=$(cat <<EOF\nb\nEOF); a", ["cat", "a"]),
        ("A=1 B='x y' make; C=2", ["make"]),
        ("for f in a b; do rm $f; done", ["rm ?"]),
        ("if ! a; then b; elif c; then d; else e; fi", ["a", "b", "c", "d", "e"]),
        ("case $x in a|b) c;; (d) e;; esac; f", ["c", "e", "f"]),
        ("f() { a; }; function g { b; }", ["a", "b"]),
        ("[[ a > b && c ]] && d; ((x << 2)); y=(p q); e $((1 << 2))\nf", ["d", "e ?", "f"]),
        ("a $'it\\'s; b'", ["a it's; b"]),
        ("/usr/bin/python3.12 -V; \\rm x; ./gradlew build", ["python -V", "rm x", "gradlew build"]),
        ('"C:\\Program Files\\Git\\GIT.EXE" push', ["git push"]),
        ("$EDITOR x", []),
        ("a 'never closed; b", ["a never closed; b"]),
    ],
)
def test_a_line_is_cut_into_its_commands(line, expected):
    assert run(line) == expected


@pytest.mark.parametrize(
    "wrapped",
    [
        "sudo -u root -E pytest -x",
        "time env -u A B=1 timeout -k 5 30s nice -n 5 pytest -x",
        "ls | xargs -I {} -0 pytest -x",
        "uv run --with a --locked pytest -x",
        "uv --directory api run -- python -m pytest -x",
        "uvx pytest@8 -x",
        "npx -y pytest@latest -x",
        "pnpm --filter web exec pytest -x",
        "poetry run .venv/bin/pytest.exe -x",
        "rtk proxy pytest -x",
        "find . -name '*.py' -exec pytest -x {} \\;",
        'bash -lc "cd a && pytest -x"',
        "bash -euo pipefail -c \"sh -c 'pytest -x'\"",
        "bash <<EOF\npytest -x\nEOF",
        "eval 'pytest -x'",
        'powershell.exe -NoProfile -Command "cd a; pytest -x"',
        "cmd /c pytest -x",
    ],
)
def test_what_a_wrapper_runs_is_a_command(wrapped):
    assert run(wrapped)[-1] == "pytest -x"


def test_the_wrapper_is_a_command_too():
    assert run("sudo uv run pytest") == ["sudo uv run pytest", "uv run pytest", "pytest"]


@pytest.mark.parametrize(
    "line",
    ["command -v pytest", "python -c pytest", "node -e pytest", "uv add pytest", "python - <<E\npytest\nE"],
)
def test_a_program_that_is_only_named_is_not_run(line):
    assert len(run(line)) == 1


def test_powershell():
    line = "& 'C:\\bin\\git.exe' add src\\ `\n -v; if ($?) { a \"b`\"; c\" }\n@'\nrm x\n'@ | d"
    found = run(line, powershell=True)
    assert [found[0], found[1], found[-1]] == ["git add src\\ -v", 'a b"; c', "d"]
    assert "rm x" not in found


@pytest.mark.parametrize(
    "line",
    [
        "a" * (shell.MAX_LINE + 1),
        "a;" * (shell.MAX_COMMANDS + 1),
        "$(" * 5000,
        "( " * 5000,
        "sudo " * 5000,
        "eval " * 5000,
        "rm " + " ".join(map(str, range(shell.MAX_FILES + 1))),
    ],
    ids=range(7),
)
def test_what_lies_before_a_limit_is_read(line):
    activity = read(f"git push; {line}")
    assert activity.commands[0] == ("git", "push")
    assert len(activity.commands) <= shell.MAX_COMMANDS and len(activity.files) <= shell.MAX_FILES


def test_a_command_after_a_long_heredoc_is_found():
    activity = read("cat > a <<E\n" + "text (\n" * 20_000 + "E\ngit push")
    assert activity.commands[-1] == ("git", "push")


def test_any_text_is_read():
    pieces = [*"\"'`$(){}<>|&;#\\\n\r =-@\0\ud800\u2028", "<<", "$(", "[[", "]]", "E", " -c ", " -m ", " -i "]
    programs = ("case x in", "bash", "cd", "sudo", "uv run", "git", "mv", "sed", "find", "cmd", "gc", "popd")
    pieces += [f" {word} " for word in programs]
    chance = random.Random(0)
    for _ in range(3000):
        line = "".join(chance.choices(pieces, k=chance.randint(1, 20)))
        activity = read(line, powershell=chance.random() < 0.3)
        assert all(words[0] for words in activity.commands)
        assert all(one.path and syntax.UNKNOWN not in one.path for one in activity.files)
