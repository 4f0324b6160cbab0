"""The guesses about wording. The pairs are model-labelled."""

import pytest

from hub.text import statements


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The API listens on port 8080", "The API listens on port 9090"),
        ("We use Redis for the job queue", "We use PostgreSQL for the job queue"),
        ("Deploys happen on Tuesdays", "Deploys happen on Thursdays"),
        ("The user likes dark mode", "The user does not like dark mode"),
        ("Always squash commits before merging", "Never squash commits before merging"),
        ("Prefer tabs over spaces", "Prefer spaces over tabs"),
        ("The frontend is built with Webpack", "We switched the frontend build from Webpack to Vite"),
        ("We use Sentry for errors", "We no longer use Sentry"),
        ("Access tokens expire after 15 minutes", "Access tokens expire after 60 minutes"),
        ("Feature flags are enabled in staging", "Feature flags are disabled in staging"),
        ("The minimum Python is 3.11", "The minimum Python is 3.12"),
        ("The app supports only French", "The app supports only German"),
        ("The team opted for Jest", "The team opted for Vitest"),
        ("Cache product pages for 5 minutes", "Cache product pages for 2 hours"),
        ("The staging server runs on port 8080", "The staging server runs on port 443"),
        ("For tests we use Jest", "For tests we use Vitest"),
        ("Git: Squash your commits", "Git: Never squash your commits"),
    ],
)
def test_contradictions(old, new):
    assert statements.compare(old, new) == "contradiction"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use pnpm", "Do not use npm"),
        ("Ann likes green tea", "Bob likes green tea"),
        ("Invoice 12 is due", "Invoice 13 is due"),
        ("Ticket SHOP-101 needs a migration", "Ticket SHOP-102 needs a migration"),
        ("We use Redis for the job queue", "We use Redis for the job queue because it is simple"),
        ("The API listens on port 8080", "The database is backed up every 6 hours"),
        ("Never commit to main", "Never force-push to main"),
        ("Logs go to Loki", "Metrics go to Prometheus"),
        ("The app supports French", "The app supports German"),
        ("We use Redis for caching", "We use Redis for queues"),
        ("The staging server runs on port 8080", "The production server runs on port 443"),
        ("The billing service listens on port 8080", "The search service listens on port 9200"),
        ("Debug logs are enabled in staging", "Debug logs are enabled in development"),
        ("Code review rules: Keep changes small", "Code review rules: Never force changes"),
    ],
)
def test_statements_that_can_both_be_true(old, new):
    assert statements.compare(old, new) != "contradiction"


def test_junk_is_only_a_status_of_the_moment():
    junk = [
        "All 42 tests pass.",
        "CI is green",
        "Found 3 errors",
        "PR #12 merged",
        "ok",
        "...",
        "Tests passed, lint clean",
    ]
    kept = [
        "Run pytest with -x before a push",
        "Tests fail on Windows unless paths are quoted",
        "好",
        "CI uses Debian",
    ]
    assert [text for text in junk + kept if statements.is_junk(text)] == junk


def test_the_canonical_form_keeps_what_changes_the_meaning():
    assert statements.canonical("The queue uses  Redis.") == statements.canonical("queue uses redis")
    assert (
        len(
            {
                statements.canonical(text)
                for text in ("x < y", "x > y", "Pass -v", "Pass -V", "Set userId", "Set userid")
            }
        )
        == 6
    )
