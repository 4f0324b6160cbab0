"""Keeps a long-lived hub's memory close to what it uses."""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_M_ARENA_MAX = -8


def share_between_threads() -> None:
    """glibc gives threads heaps of their own, and each keeps the most that any call ever needed in it."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


@contextmanager
def importing() -> Iterator[None]:
    """What is imported lives to the end. The collector would walk it at the start, and then during calls."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
