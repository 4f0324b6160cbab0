"""What a rules file forbids, shows as a bad example or only logs never becomes an order."""

import pytest

from tests.support.importing import read, texts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# Git\n<required>\n- Rebase.\n</required>\n<forbidden>\n- Push.\n</forbidden>\n- Sign.",
            ["Git: Rebase.", "Git: Forbidden: Push.", "Git: Sign."],
        ),
        ("<NEVER_DO>\n\n## Git\n\nPush.\n\n</NEVER_DO>\nSign.", ["Git: Never do: Push.", "Git: Sign."]),
        ('<rules type="prohibited">\n1. Push\n</rules>', ["Prohibited: Push"]),
        ("<dont>Push.\n\nForce.</dont>\n\nSign.", ["Dont: Push.", "Dont: Force.", "Sign."]),
        ("<avoid>\n- Push.\n# Git\n- Sign.", ["Avoid: Push.", "Git: Sign."]),
        (
            "<avoid>\nCSS.\n<good-example>\np-4\n</good-example>\nJS.\n</avoid>",
            ["Avoid: CSS.", "p-4", "Avoid: JS."],
        ),
        ("<禁止>\n- Push.\n</禁止>", ["禁止: Push."]),
        ('<important if="you deploy">\n- Tag it.\n</important>', ["If you deploy: Tag it."]),
        ("<ask_first>\n- Drop a table.\n</ask_first>", ["Ask first: Drop a table."]),
        ("<invalid_input>\n- Reject it.\n</invalid_input>", ["Reject it."]),
        ('<example title="Invalid dates">\nparse(a)\n</example>', ["parse(a)"]),
        ("```\n<forbidden>\n```\n- Sign.", ["```\n<forbidden>\n```", "Sign."]),
        ("**Do:**\n- Sign it\n**Don't:**\n- Push it", ["Do: Sign it", "Don't: Push it"]),
        ("DON'T\n- Push it\nDO\n- Sign it", ["DON'T: Push it", "DO: Sign it"]),
        ("Never do any of these.\n\n- Push it", ["Never do any of these. Push it"]),
        (
            "Things that you must never do in here\n- Push it",
            ["Things that you must never do in here: Push it"],
        ),
        ("Never:\n\nPush to main.\n\nSign it.", ["Never: Push to main.", "Sign it."]),
        (
            "**Forbidden**\n\n**Git**\n- Push it\n\n**Disk**\n- Wipe it\n\n**Required**\n- Sign it",
            ["Forbidden: Git: Push it", "Forbidden: Disk: Wipe it", "Required: Sign it"],
        ),
        ("Avoid:\n\n### Git\n- Push.\n## Keys\n- Sign.", ["Git: Avoid: Push.", "Keys: Sign."]),
        ("# Forbidden\n## A\n### B\n#### C\nPush.", ["Forbidden > A > B > C: Push."]),
        ("Never push to main.\n\n- Sign it", ["Never push to main.", "Sign it"]),
    ],
)
def test_what_is_forbidden_says_so(text, expected):
    assert texts("CLAUDE.md", text) == expected


def test_a_label_holds_in_plain_text_and_yaml():
    assert texts(".cursorrules", "NEVER:\nPush it\nWipe it\n\nSign it") == [
        "NEVER: Push it",
        "NEVER: Wipe it",
        "Sign it",
    ]
    text = "forbidden:\n  git:\n  - push it\n  disk:\n  - wipe it\nrequired:\n  - sign it"
    assert texts(".cursorrules", text) == [
        "forbidden: git: push it",
        "forbidden: disk: wipe it",
        "required: sign it",
    ]


def test_a_files_name_can_be_all_that_forbids():
    assert texts(".claude/rules/anti-patterns.md", "- Push.") == ["Anti patterns: Push."]
    assert texts(".claude/rules/anti-patterns.md", "# Instead\n- Sign.") == ["Instead: Sign."]
    assert texts(".claude/rules/dos-and-donts.md", "- Sign.") == ["Sign."]


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        ('<example type="invalid">\n# Bad\n```\nrun(a + b)\n</example>', "bad examples"),
        ("<example valid=false>\nrun(a + b)\n\n@more.md\n</example>", "bad examples"),
        ("<bad-example>Such as\n\nrun(a + b)</bad-example>", "bad examples"),
        ("<Incorrect>run(a + b)</Incorrect>", "bad examples"),
        ("<claude-mem-context>\n# Recent Activity\n\nBuilt it\n</claude-mem-context>", "generated logs"),
        ("- ~~Use npm~~", "struck-out text"),
    ],
)
def test_what_is_skipped_is_counted_with_its_line(part, reason):
    reading = read("CLAUDE.md", f"Bind values.\n\n{part}\n\nSign it.")
    assert [item["content"] for _, item in reading.records] == ["Bind values.", "Sign it."]
    assert (reading.skipped, reading.lines, reading.includes) == ({reason: 1}, {reason: [3]}, [])


def test_a_good_example_does_not_take_a_bad_ones_lead_in():
    text = "Never write this:\n<bad>\n```\na + b\n```\n</bad>\n<good>\n```\nf(a, b)\n```\n</good>"
    assert texts("CLAUDE.md", text) == ["Never write this:", "```\nf(a, b)\n```"]


def test_a_logs_entries_are_skipped_and_rules_about_it_are_kept():
    reading = read("CLAUDE.md", "## Recent Changes\n- 002-carts: Added Redis\n- Keep this list short")
    assert [item["content"] for _, item in reading.records] == ["Recent Changes: Keep this list short"]
    assert reading.lines == {"entries of a log": [2]}


@pytest.mark.parametrize("target", ["AGENTS.md", "../docs/rules.md", ".cursorrules"])
def test_a_link_that_was_saved_as_text_is_followed(target):
    reading = read("CLAUDE.md", target)
    assert (reading.records, reading.includes, reading.skipped.total()) == ([], [target], 1)
