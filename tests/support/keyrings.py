"""A keyring that works until a test breaks it."""

import threading

import keyring
import pytest

FAULTS = ("hangs", "raises", "forgets")


class Stub:
    def __init__(self):
        self.held, self.fault, self.released = {}, None, threading.Event()

    def works(self, secret=""):
        if self.fault == "hangs":
            self.released.wait()
        elif self.fault == "raises":
            raise RuntimeError(f"cannot keep {secret}")
        return self.fault != "forgets"

    def get_password(self, service, account):
        return self.held.get(account) if self.works() else None

    def set_password(self, service, account, value):
        if self.works(value):
            self.held[account] = value

    def delete_password(self, service, account):
        if self.works():
            del self.held[account]


@pytest.fixture
def ring(monkeypatch):
    stub = Stub()
    for name in ("get_password", "set_password", "delete_password"):
        monkeypatch.setattr(keyring, name, getattr(stub, name))
    yield stub
    stub.released.set()


def break_(ring, fault, monkeypatch):
    ring.fault = fault
    monkeypatch.setenv("HUB_KEYRING_TIMEOUT", "0.1" if fault == "hangs" else "30")
