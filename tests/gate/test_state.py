"""What operations keep in RAM belongs to one hub."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from hub.gate.hub import Hub


class Slow:
    def __init__(self):
        time.sleep(0.02)
        self.is_closed = False

    def close(self):
        self.is_closed = True


def test_state_is_made_once_for_each_hub_and_closed_with_it(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.toml").write_text('[search]\nmodel = "none"\n')
    with closing(Hub(str(tmp_path / "a"), "")) as one:
        with closing(Hub(str(tmp_path / "b"), "")) as other, ThreadPoolExecutor(4) as pool:
            [made] = set(pool.map(other.state, [Slow] * 4))
            assert other.state(list) == []
            assert one.state(Slow) is not made
        assert (made.is_closed, one.state(Slow).is_closed) == (True, False)
