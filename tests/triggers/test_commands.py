"""Command triggers."""

import pytest

from hub.triggers import Index, check_command, command_trigger, read


def matches(trigger, line):
    check_command(trigger)
    return bool(Index([(1, command_trigger(trigger))]).for_commands(read(line).commands))


@pytest.mark.parametrize(
    ("trigger", "line"),
    [
        ("git push --force", "cd api && git push origin main --force"),
        ("git push", "git -C api -c a=b --no-pager push"),
        ("git push origin main", "git push -u origin main"),
        ("git -C", "git -C api status"),
        ("git commit -n", "git commit -anm x"),
        ("rm -rf", "sudo /bin/rm -f x -r"),
        ("rm -r -f", "rm -fr x"),
        ("kubectl delete", "kubectl -n prod delete pod x"),
        ("cargo fmt", "cargo +nightly fmt"),
        ("cargo run --bin ty", "cargo run -q --bin=ty -- check"),
        ("cargo run --bin=ty", "cargo run --bin ty"),
        ("python3 -c", "python -c 'print(1)'"),
        ("python scripts/", "uv run python ./scripts/a.py"),
        ("./scripts/release.sh", "bash scripts/release.sh"),
        ("curl https://example.com", "curl -s https://example.com/a"),
        ("make test", "make -j4 test-ios"),
        ("npm test", "npm run test:unit; npm run test"),
        ("pnpm run build", "pnpm --filter web build"),
        ("pnpm build", "pnpm run build"),
        ("npm test --watch", "npm test -- --watch"),
        ("go test -race", "go test ./... -race"),
        ("$ CI=1 git push <remote> *", "git push"),
        ("npm run test:*", "npm run test:unit"),
    ],
)
def test_a_command_matches(trigger, line):
    assert matches(trigger, line)


@pytest.mark.parametrize(
    ("trigger", "line"),
    [
        ("git push --force", "git push"),
        ("git push --force", 'echo "git push --force"'),
        ("git push --force", "git push && x --force"),
        ("git push --force", "git push --force-with-lease"),
        ("git push", "git --no-pager stash push"),
        ("git push", "git -C push status"),
        ("git commit", "git commit-tree x"),
        ("git commit -n", "git commit -m '-n is bad'"),
        ("git commit --amend", "git commit -m 'no --amend'"),
        ("rm -rf", "rm -r x"),
        ("rm -f", "rm -- -f"),
        ("rm -rf /", "rm -rf /tmp/x"),
        ("go test -c", "go test -race"),
        ("cargo run --bin ty", "cargo run --bin ruff"),
        ("make test", "make testdata"),
        ("bun test", "bun run test"),
        ("npx eslint", "eslint ."),
        ("npm", "pnpm install"),
    ],
)
def test_another_command_does_not(trigger, line):
    assert not matches(trigger, line)


def test_a_trigger_of_several_commands_needs_them_all():
    assert matches("curl | sh", "curl -s example.org | sudo sh")
    assert not matches("curl | sh", "curl -s example.org")
    assert matches("cd api && make test", "make test")


def test_more_words_are_narrower():
    texts = ["git", "git push", "git push origin", "git push --force", "git push origin --force"]
    scores = [command_trigger(text).narrowness for text in texts]
    assert scores == sorted(set(scores))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        *[(text, "program's name") for text in ("--force", "&&", "''", "A=1", "*", "# x", "$X")],
        ("a" * 1001, "limit"),
    ],
)
def test_a_bad_trigger_is_refused_and_matches_nothing(text, cause):
    with pytest.raises(ValueError, match=cause):
        check_command(text)
    assert not Index([(1, command_trigger(text))]).for_commands(read("a && b --force").commands)
