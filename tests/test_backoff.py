"""The pause after a failure."""

from hub.backoff import Backoff


def test_it_doubles_up_to_the_longest_and_starts_again_after_a_reset():
    backoff = Backoff(60, 300)
    assert not backoff.is_pausing
    assert [backoff.failed() for _ in range(4)] == [60, 120, 240, 300]
    assert backoff.is_pausing
    backoff.reset()
    assert not backoff.is_pausing
    assert backoff.failed() == 60
    assert Backoff(60, 300, failures=10**6).failed() == 300


def test_without_a_longest_it_stays_the_same_unless_more_is_asked_for():
    backoff = Backoff(20)
    assert [backoff.failed(), backoff.failed(at_least=300), backoff.failed()] == [20, 300, 20]
