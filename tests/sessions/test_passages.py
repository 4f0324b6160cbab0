import random

import pytest

from hub.sessions import passages


def test_passages_are_short_and_join_to_the_text():
    pick = random.Random(0)
    for _ in range(200):
        text = "".join(
            pick.choices(["word ", "end. ", "\n", "\n\n# ", "語。", "x" * 700], k=pick.randrange(300))
        )
        parts = passages.cut(text)
        assert "".join(parts) == text
        assert max(map(len, parts)) <= passages.LONGEST


@pytest.mark.parametrize(
    "command",
    [
        "cat > a.txt <<'EOF'\nCONTENTS\nEOF\nmake",
        "cat <<-END > a.txt && make\n\tCONTENTS",
        'echo "a > b; CONTENTS" >> a.txt && make',
        "echo CONTENTS>a.txt; make",
        "printf 'one\\nCONTENTS' | sudo tee a.txt; make",
        "tee a.txt <<< 'CONTENTS'; make",
        "Set-Content a.txt 'CONTENTS'; make",
        "@'\nCONTENTS\n'@ | Out-File a.txt; make",
    ],
)
def test_a_command_keeps_nothing_that_it_writes_to_a_file(command):
    kept = passages.command(command)
    assert "CONTENTS" not in kept and "a.txt" in kept and "make" in kept
    assert passages.command(kept) == kept


@pytest.mark.parametrize(
    "command", ["echo done && make > log", "echo $PATH 2>&1 | grep bin", "echo $((1 << 4))"]
)
def test_other_commands_stay_whole(command):
    assert passages.command(command) == command


def test_a_message_loses_its_trailers_and_addresses():
    message = (
        "http-proxy: retry\n\nNote: ask ann@example.org about actions/cache@v4.1.\n\nReported-by: Ann\n\n"
        "Closes #12\nCo-Authored-By: Bot <1+bot[bot]@users.example.org>\nAgent-Session: 12\nChange-Id: I1"
    )
    assert (
        " ".join(passages.message(message).split())
        == "http-proxy: retry Note: ask about actions/cache@v4.1. Closes #12"
    )
