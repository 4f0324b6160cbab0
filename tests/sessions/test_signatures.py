"""Whether a command failed, with which error, and whether a note quotes it."""

import pytest

from hub.sessions import quoting, signatures

ERROR = "python3: can't open file '/shop/seed.py': [Errno 2] No such file or directory"


def test_one_error_has_one_signature_and_others_have_their_own():
    pairs = [
        (f"Exit code 2\n{ERROR}", ERROR.replace("/shop/", "C:\\Users\\ann\\shop\\")),
        (ERROR.replace("seed", "load"), ERROR.replace("seed", "load") + "\n"),
        (
            'Traceback (most recent call last):\n  File "/a/x.py", line 3\nImportError: No module named yaml',
            'Traceback (most recent call last):\n  File "/b/y.py", line 9\nImportError: No module named yaml',
        ),
        ("ImportError: No module named toml", "\x1b[31mImportError\x1b[0m: No module named toml\r\n"),
        (
            "2026-01-02T10:00:01Z Error: connect ECONNREFUSED 127.0.0.1:5432\n    at run (/a/db.js:4:1)",
            "2026-03-04T11:30:09Z Error: connect ECONNREFUSED 127.0.0.1:5432\n    at run (/b/db.js:8:2)",
        ),
        ("a.ts(3,1): error TS2304: Cannot find name 'x'.", "a.ts(90,4): error TS2304: Cannot find name 'x'."),
    ]
    found = [{signatures.error_signature(output) for output in pair} for pair in pairs]
    assert [len(one) for one in found] == [1] * len(pairs)
    assert len(set.union(*found) - {""}) == len(pairs)
    assert signatures.error_signature("Exit code 1") == signatures.error_signature("") == ""


def test_a_failure_is_inferred_only_from_a_failures_words():
    assert signatures.looks_failed(ERROR, "python3 seed.py")
    assert signatures.looks_failed("cat: a: No such file or directory", "cat a")
    assert not signatures.looks_failed("12 passed, 0 errors\nsrc/error.py", "pytest")
    assert not signatures.looks_failed("ValueError: bad total", "tail app.log")


@pytest.mark.parametrize(
    "command",
    [
        "pytest 2>&1 | tail -20",
        "cd api && uv run pytest tests/test_db.py | grep -v PASSED | head",
        "pytest || true",
        "pytest > out.log; tail out.log",
        "bash -lc 'cd api; pytest' | tee run.log",
    ],
)
def test_a_failure_is_seen_where_the_shell_hid_it(command):
    assert signatures.looks_failed("E   ImportError: No module named yaml\n1 error in 0.2s", command, False)


@pytest.mark.parametrize(
    "command",
    [
        "cat app.log | tail",
        "cd logs && grep -rh Error . | sort | uniq",
        "rg Error | head",
        "git -C api --no-pager log -3 | head -40",
        "git status && git diff",
        "docker compose logs api | tail",
        "gh run view 7 --log-failed | tail",
        "make; cat docs/errors.md",
        "echo 'ImportError: No module named yaml' | cat",
    ],
)
@pytest.mark.parametrize("failed", [False, None])
def test_an_errors_text_that_is_only_shown_is_no_failure(command, failed):
    assert not signatures.looks_failed("ImportError: No module named yaml", command, failed)


def test_an_exit_code_that_nothing_hides_is_believed():
    assert not signatures.looks_failed(ERROR, 'git commit -m "One; two | three"', False)


@pytest.mark.parametrize(
    "tally",
    [
        " 12 pass\n 0 fail",
        "=== 3 passed in 0.1s ===",
        "Tests: 3 passed, 3 total",
        "  Tests  3 passed (3)",
        "OK",
    ],
)
def test_what_passing_tests_logged_is_not_the_error(tally):
    passing = f"error: Database connection failed\n{tally}\n"
    assert not signatures.looks_failed(passing, "make test | tail", False)
    assert signatures.error_lines(passing + ERROR) == [ERROR]
    assert signatures.looks_failed(
        "error: Database is locked\n1 failed, 2 passed in 1s\n" + passing, "a; b", False
    )


@pytest.mark.parametrize(
    "general",
    [
        "Error: Process completed with exit code 1.",
        "error: Command failed with exit code 1.",
        'error: script "lint" exited with code 1',
        "error: Recipe `seed` failed on line 3 with exit code 1",
        "husky - pre-commit script failed (code 1)",
        "  × Some errors were emitted while running checks.",
        "error: expect(received).toBe(expected)",
        "AssertionError: assert False",
        "Error: Something went wrong",
        "(no output)",
        "  > 60 │ const state = 'failed'",
    ],
)
def test_a_general_error_has_no_signature_and_hides_no_specific_one(general):
    assert signatures.error_signature(general) == ""
    assert ERROR in signatures.error_lines(f"{general}\n{ERROR}\n{general}")


@pytest.mark.parametrize(
    ("note", "error", "other"),
    [
        (
            "If pytest says ModuleNotFoundError: No module named 'yaml', run uv sync",
            "E   ModuleNotFoundError: No module named 'yaml'",
            "E   ModuleNotFoundError: No module named 'toml'",
        ),
        (
            "An unused variable breaks the build with 'declared and not used'",
            "./main.go:12:2: declared and not used: total",
            './main.go:4:2: "os" imported and not used',
        ),
        (
            "ECONNREFUSED on 5432 means that the database is asleep",
            "Error: connect ECONNREFUSED 127.0.0.1:5432",
            "Error: connect ECONNREFUSED 127.0.0.1:6379",
        ),
        (
            "On `connect ECONNREFUSED 127.0.0.1:5432`, wake the database",
            "Error: connect ECONNREFUSED ::1:5432",
            "Error: connect ECONNREFUSED 127.0.0.1:6379",
        ),
        (
            "Git says cannot pull with rebase here, so add --autostash",
            "error: cannot pull with rebase: You have unstaged changes.",
            "error: cannot lock ref while trying to pull with rebase",
        ),
        (
            "test_light_imports fails on a new top-level import in tests/test_all_imports.py",
            "FAILED tests/test_all_imports.py::test_light_imports - assert 1 == 2",
            "FAILED tests/test_all_imports.py::test_heavy_imports - assert 1 == 2",
        ),
        (
            "`pnpm: command not found` (exit code 127) means that corepack is off",
            "bash: line 1: pnpm: command not found",
            "bash: line 1: yarn: command not found\nError: exit code 127",
        ),
        (
            "`make seed data` stops with 'no seeds to load' in a new clone",
            "Error: no seeds to load",
            "Error: make seed data was interrupted",
        ),
    ],
)
def test_a_note_quotes_its_own_error_and_no_other_of_the_kind(note, error, other):
    found = [quoting.quotes(note, signatures.error_lines(one), "make seed data") for one in (error, other)]
    assert found == [True, False]
