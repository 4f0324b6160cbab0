"""hub installs without a compiler on each desktop, or else its set-up says at once what is needed."""

import os
import subprocess
import sys

import pytest

from deploy import bootstrap

UV = os.environ.get("HUB_TEST_UV")
PYTHONS = [(3, minor) for minor in range(11, bootstrap.NEWEST[1] + 1)]
# uv's name, and what `bootstrap.needs` is told. The releases are the oldest that it lets pass.
DESKTOPS = [
    ("x86_64-manylinux_2_28", "linux", "x86_64", (2, 28)),
    ("aarch64-manylinux_2_28", "linux", "aarch64", (2, 28)),
    ("x86_64-apple-darwin", "darwin", "x86_64", (13, 0)),
    ("aarch64-apple-darwin", "darwin", "arm64", (13, 0)),
    ("aarch64-apple-darwin", "darwin", "arm64", (14, 0)),
    ("x86_64-pc-windows-msvc", "win32", "amd64", ()),
    ("aarch64-pc-windows-msvc", "win32", "arm64", ()),
]


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """The environment from before the scratch home, since the real one may hold uv's settings."""
    return {**os.environ, "UV_CACHE_DIR": str(tmp_path_factory.mktemp("uv"))}


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.skipif(not UV, reason="source .ci/setup/uv.sh first")
@pytest.mark.parametrize(("name", "system", "machine", "release"), DESKTOPS)
def test_the_dependencies_resolve_to_wheels(outside, name, system, machine, release):
    resolved = []
    for python in PYTHONS:
        need = bootstrap.needs(system, machine, release, python)
        compiled = ["--no-binary", "cryptography"] if "`cryptography`" in need else []
        if need and not compiled:
            continue
        words = [UV, "pip", "compile", "pyproject.toml", "--python", sys.executable, "--only-binary", ":all:"]
        words += [*compiled, "--python-platform", name, "--python-version", "{}.{}".format(*python)]
        macos = {"MACOSX_DEPLOYMENT_TARGET": "{}.{}".format(*release)} if system == "darwin" else {}
        done = subprocess.run(words, cwd=bootstrap.ROOT, env=outside | macos, capture_output=True, text=True)
        assert done.returncode == 0, f"Python {python}: {done.stderr}"
        assert ("\nsqlite-vec==" in done.stdout) == ((system, machine) != ("win32", "arm64"))
        resolved.append(python)
    assert len(resolved) >= len(PYTHONS) - 1


@pytest.mark.parametrize(
    ("where", "advice"),
    [
        (("darwin", "x86_64", (15, 1), (3, 12)), "brew install rust"),
        (("darwin", "x86_64", (15, 1), (3, 14)), "up to Python 3.13"),
        (("darwin", "arm64", (13, 7), (3, 14)), "up to Python 3.13"),
        (("darwin", "arm64", (12, 7), (3, 12)), "macOS 13"),
        (("win32", "arm64", (), (3, 11)), "Python 3.12"),
        (("win32", "win32", (), (3, 12)), "64-bit"),
        (("linux", "x86_64", (), (3, 12)), "glibc 2.28"),
        (("linux", "x86_64", (2, 36), (3, 99)), "not yet be built"),
    ],
)
def test_the_set_up_says_what_is_needed(where, advice):
    assert advice in bootstrap.needs(*where)


def test_it_says_so_before_it_installs_and_again_if_that_fails(monkeypatch, capsys, scratch):
    def pip(_words):
        assert "This may fail. A library" in capsys.readouterr().out
        return 1

    monkeypatch.setattr(bootstrap, "NEWEST", (3, 10))
    monkeypatch.setattr(bootstrap, "is_ours", lambda _: True)
    monkeypatch.setattr(bootstrap.platform, "machine", lambda: "arm64")
    monkeypatch.setattr(bootstrap.subprocess, "call", pip)
    with pytest.raises(SystemExit, match=r"The install failed\. .* Python 3\.10\."):
        bootstrap.install(scratch, ".")
