"""File triggers."""

import pytest

from hub.triggers import Index, check_file, file_trigger


def matches(trigger, path):
    return bool(Index([(1, file_trigger(trigger))]).for_paths([path]))


@pytest.mark.parametrize(
    ("trigger", "inside", "outside"),
    [
        ("src/a.py", "./src/a.py", "lib/src/a.py"),
        ("Makefile", "Makefile", "api/Makefile"),
        ("src", "src/a/b.py", "src2/a.py"),
        ("./src/", "src\\a.py", "a/src/b"),
        ("/docs", "docs/a", "a/docs/b"),
        (".", "a/b", "../a"),
        ("/etc/hosts", "/etc/hosts", "/etc/hostname"),
        ("*.py", "a/b/c.py", "/tmp/c.py"),
        ("/*.py", "c.py", "a/c.py"),
        ("./*.py", "c.py", "a/c.py"),
        ("src/*.py", "src/a.py", "src/a/b.py"),
        ("src\\**\\*.py", "src/a.py", "a/src/b.py"),
        ("docs/*", "docs/a/b", "docs2/a"),
        ("docs/**", "docs", "a/docs/b"),
        ("**/snapshots/**", "a/snapshots/b/c", "a/snapshots2/b"),
        ("crates/*/tests/**", "crates/a/tests/b", "crates/a/b/tests/c"),
        ("*.{ts,tsx}", "a/b.tsx", "a/b.js"),
        ("{a,b}.md", "b.md", "x/b.md"),
        ("*.[ch]", "a.h", "a.o"),
        ("v[0-9].txt", "v1.txt", "vx.txt"),
        ("a?.md", "ab.md", "abc.md"),
        ("#*#", "#a#", "a"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("app/[id]/**", "app/[id]/page.tsx", "app/d/page.tsx"),
        ("**/[[...slug]].tsx", "a/[[...slug]].tsx", "a/s.tsx"),
        ("é*/*.md", "été/a.md", "e/a.md"),
        ("*a" * 30 + "*b", "a" * 40 + "b", "a" * 200),
    ],
)
def test_what_a_trigger_covers(trigger, inside, outside):
    check_file(trigger)
    assert matches(trigger, inside)
    assert not matches(trigger, outside)


@pytest.mark.parametrize(
    "path",
    [
        *("app/[...all]/a.ts", "notes[1.txt", "a[z-a].md", "{{name}}/a.py", "a{b,c}.md", "!a.md", "#a.md"),
        *("why?.md", "a b/(c).md", "../a.md", "C:\\a\\b.md", "~/.zshrc", "https://example.com/a?b[=*"),
    ],
)
def test_an_odd_path_matches_itself(path):
    assert matches(path, path)


@pytest.mark.parametrize(
    ("glob", "cause"),
    [
        ("src/[a", "never closed"),
        ("a" * 300 + "*", "limit"),
        ("src/[a*.py", "never closed"),
        ("*.{ts,tsx", "braces do not pair"),
        ("*[z-a]", "low to high"),
        ("!*.py", "leave files out"),
        ("src/***", "three stars"),
        ("../*.py", "out of the project"),
        ("*" + "{a,b}" * 30, "alternatives"),
    ],
)
def test_a_bad_glob_is_refused_with_its_cause(glob, cause):
    with pytest.raises(ValueError, match=cause):
        check_file(glob)
    assert not matches(glob, "lib/x.md")


def test_only_a_glob_that_starts_outside_the_project_matches_there():
    assert matches("/etc/**/*.conf", "/etc/a/b.conf")
    assert matches("~/.config/*.toml", "~/.config/a.toml")
    assert not matches("*.conf", "/etc/a/b.conf")


def test_narrowness_falls_from_a_file_to_everything():
    texts = ["a/b/c.py", "**/conftest.py", "a/b/*.py", "a/b", "a/**/*.py", "a/**", "*.py", "**"]
    scores = [file_trigger(text).narrowness for text in texts]
    assert scores == sorted(set(scores), reverse=True)
