"""Keeps a long-lived hub's memory close to what it uses."""

import ctypes
import os
import platform

_M_ARENA_MAX = -8


def share_between_threads() -> None:
    """glibc gives threads heaps of their own, and each keeps the most that any call ever needed in it."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
