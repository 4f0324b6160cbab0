"""Every date that a person or a model writes is read in one way, or refused."""

import time

import pytest

from hub import times


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        *(
            (day, "2026-03-25T00:00:00", "2026-03-25T23:59:59.999")
            for day in ("2026-03-25", "25 March 2026", "Mar 25, 2026", "25.03.2026", "3/25/26", "20260325")
        ),
        ("February 2026", "2026-02-01T00:00:00", "2026-02-28T23:59:59.999"),
        ("2026-02", "2026-02-01T00:00:00", "2026-02-28T23:59:59.999"),
        ("2026", "2026-01-01T00:00:00", "2026-12-31T23:59:59.999"),
        *(
            (moment, "2026-03-25T09:30:00", "2026-03-25T09:30:00")
            for moment in (
                "2026-03-25T09:30:00Z",
                "25 March 2026 9:30 am",
                "202603250930",
                "20260325093000",
                "1774431000",
                "1774431000000",
                "2026-03-25 10:30 UTC+1",
                "Wed Mar 25 2026 10:30:00 GMT+0100 (Central European Standard Time)",
            )
        ),
    ],
)
def test_a_date_covers_what_it_names(text, start, end):
    assert times.read(text) == pytest.approx((times.epoch(start), times.epoch(end)), abs=1e-4, rel=0)


@pytest.mark.parametrize(
    ("text", "back", "ahead"),
    [
        ("1.5y", -547.5, 547.5),
        ("18 months", -540, 540),
        ("10000 h", -10000 / 24, 10000 / 24),
        ("2 weeks ago", -14, -14),
        ("last week", -7, -7),
        ("in 2 weeks", 14, 14),
        ("next year", 365, 365),
        ("3 days from now", 3, 3),
    ],
)
def test_a_span_runs_the_way_that_it_says_or_that_its_field_does(text, back, ahead):
    for days, period in ((back, times.read(text)), (ahead, times.read(text, ahead=True))):
        assert (period.start - time.time()) / times.DAY == pytest.approx(days, abs=0.01)


@pytest.mark.parametrize(
    "text", ["500ms", "3M", "in 3M", "week", "01/02/2026", "09:30 +0200", "1,5y", "soon"]
)
def test_what_could_be_misread_is_refused(text):
    with pytest.raises(ValueError, match=r"ambiguous|must be"):
        times.read(text)


def test_a_lifetime_cannot_run_backwards(hub):
    assert "`ttl`" in hub.owner.error("remember", content="Staging is down", ttl="30d ago")


def test_a_fractional_end_lies_ahead(hub):
    hub.owner.write("We use pnpm", valid_to="1.5y")
    assert hub.owner.listed() == ["We use pnpm"]


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%B %Y"])
def test_until_includes_its_day_in_any_spelling(hub, spelling):
    hub.owner.write("We use pnpm")
    assert hub.owner.listed(until=time.strftime(spelling, time.gmtime())) == ["We use pnpm"]
