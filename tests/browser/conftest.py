"""A real Chromium and a real hub, in a network namespace that has only loopback where one can be made."""

import ctypes
import os
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from hub.server.listener import HttpListener
from hub.server.options import Options
from tests.support.namespaces import Namespace

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# An exception in a handler, or a blocked load, must not pass unseen.
WATCH = (
    "addEventListener('securitypolicyviolation', (event) => console.error('CSP', event.violatedDirective))"
)


@pytest.fixture(scope="package")
def namespace():
    try:
        made = Namespace()
    except pytest.skip.Exception:
        if os.environ.get("HUB_TEST_NO_SKIPS"):
            raise
        yield None
    else:
        with made:
            yield made


@pytest.fixture(scope="package")
def chromium(namespace, tmp_path_factory):
    program = shutil.which("chromium") or pytest.skip("needs chromium: see .ci/setup/browser.sh")
    home = tmp_path_factory.mktemp("browser")
    if namespace:
        launcher = home / "chromium"
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join([*namespace.prefix, program])} "$@"\n')
        launcher.chmod(0o755)
        program = launcher
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        clean = {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"}
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS, env=clean)
        yield browser
        browser.close()


def listen(hub, namespace):
    """A thread that enters the namespace binds the port, which then stays there."""

    def bind():
        if namespace:
            with open(f"/proc/{namespace.pid}/ns/net") as inside:
                assert ctypes.CDLL(None).setns(inside.fileno(), 0) == 0
        return HttpListener(hub.hub, Options(True, 0))

    with ThreadPoolExecutor(1) as thread:
        listener = thread.submit(bind).result()
    hub.hub.describe_server = listener.describe
    return listener


@pytest.fixture
def browse(chromium):
    """Opens a link in a new browser profile. Any error or outside request fails the test."""
    troubles = []
    with ExitStack() as stack:

        def visit(url, width=1360, height=860, theme="light"):
            context = chromium.new_context(
                viewport={"width": width, "height": height}, color_scheme=theme, locale="en-GB"
            )
            stack.callback(context.close)
            context.add_init_script(WATCH)
            page = context.new_page()
            page.origin, page.troubles = url.partition("/ui")[0], troubles
            page.on("console", lambda said: said.type == "error" and troubles.append(said.text))
            page.on("pageerror", lambda error: troubles.append(error.stack))
            page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
            page.on("request", lambda one: one.url.startswith(f"{page.origin}/") or troubles.append(one.url))
            page.goto(url)
            expect(page.locator("h1")).to_be_visible()
            return page

        yield visit
    assert troubles == []


@pytest.fixture
def served(hub, namespace):
    listener = listen(hub, namespace)
    yield hub
    listener.close()


@pytest.fixture
def sign_in(served, browse):
    return lambda **options: browse(served.owner("ui.link")["url"], **options)
