import functools
import itertools
import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

# The model is downloaded once, into the checkout, so that no test touches the real home folder.
os.environ.setdefault("HF_HOME", str(Path(__file__).parent.parent / ".cache" / "huggingface"))

# ruff: noqa: E402
pytest.register_assert_rewrite("tests.support")
pytest_plugins = [f"tests.support.{name}" for name in ("keyrings", "lan", "llm", "syncing")]

from hub import embedding
from hub.home import shells
from hub.server import heap
from hub.store import Store
from tests.support.inside import Inside, answering
from tests.support.machine import SERVER_FILES, Machine, home_variables
from tests.support.postgres import PREFIX, Postgres

collect_ignore = [] if os.name == "nt" else ["windows"]
# The suite is the owner, also when an agent runs it.
shells.unmark()
_NOT_INHERITED = (
    "HUB_",
    "XDG_",
    "VISUAL",
    "EDITOR",
    "CLAUDE",
    "CODEX",
    "GEMINI",
    "CURSOR",
    "VSCODE_",
    "GIT_DIR",
    "GIT_INDEX",
    "GIT_WORK",
)
# The switch that gives each hub of the fixtures a PostgreSQL database.
_ON_POSTGRES = {"sqlite": False, "postgres": True}[os.environ.get("HUB_TEST_DATABASE") or "sqlite"]


@pytest.fixture(autouse=True)
def scratch(monkeypatch):
    """The test's own folder, with a home in it. Its path is short enough for a Unix socket."""
    folder = Path(tempfile.mkdtemp(prefix="hub")).resolve()
    (folder / "home").mkdir()
    for name in [name for name in os.environ if name.startswith(_NOT_INHERITED) and "_TEST_" not in name]:
        monkeypatch.delenv(name)
    # An installed hub has bytecode. Without it, each command would compile the package again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for name, value in home_variables(folder / "home").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("HUB_PORT", "0")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def model():
    """Loads the real model once, and gives a `load` that hands it out again."""
    load = embedding.load
    cached = functools.cache(load)
    cached(embedding.DEFAULT_MODEL)
    return lambda name, *more: cached(name) if name == embedding.DEFAULT_MODEL else load(name, *more)


@pytest.fixture(scope="session")
def postgres():
    """A server that tests share. One that stops or crashes a server starts its own."""
    if not (PREFIX or _ON_POSTGRES):
        pytest.skip("source .ci/setup/postgres.sh first")
    with Postgres(max_connections=300) as server:
        yield server


@pytest.fixture
def database_of(request):
    """The URL for a data folder: that of a fresh database, or nothing on SQLite."""
    server = request.getfixturevalue("postgres") if _ON_POSTGRES else None
    urls = {}

    def url_of(folder):
        if server and folder not in urls:
            urls[folder] = server.database()
            SERVER_FILES[folder] = functools.partial(server.files, urls[folder])
        return urls.get(folder, "")

    yield url_of
    SERVER_FILES.clear()
    for url in urls.values():
        server.drop(url)


@pytest.fixture
def machines(scratch, request, database_of):
    """Makes scratch machines. Without `model=True`, their hubs search by keyword alone."""
    numbers = itertools.count()

    def make(model=False, url=None):
        if model:
            request.getfixturevalue("model")
        home = scratch / f"machine{next(numbers)}"
        made = Machine(home, model, database_of(home / "data") if url is None else url)
        request.addfinalizer(made.close)
        return made

    return make


@pytest.fixture
def machine(machines, request, monkeypatch):
    made = machines()
    if request.node.get_closest_marker("hosted"):
        for name, value in home_variables(made.home).items():
            monkeypatch.setenv(name, value)
        with answering(request.getfixturevalue("hubs")(folder=made.data, is_new=True)), closing(made):
            yield made
    else:
        yield made


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """Migrated once, to be copied. It has no rows, so no two hubs share a salt or an identity."""
    folder = tmp_path_factory.mktemp("empty")
    Store(str(folder)).close()
    return list(folder.glob("*.db"))


@pytest.fixture
def hubs(scratch, request, monkeypatch, database_of, empty_store):
    """Makes hubs inside this process. Only a new one starts from `empty_store`."""
    numbers = itertools.count()

    def make(model=False, folder=None, url=None, is_new=False):
        if model:
            monkeypatch.setattr(embedding, "load", request.getfixturevalue("model"))
        if folder is None:
            folder, is_new = scratch / f"hub{next(numbers)}", True
        if is_new and not (url or _ON_POSTGRES):
            folder.mkdir(exist_ok=True)
            for file in empty_store:
                shutil.copy(file, folder)
        made = Inside(folder, model, database_of(folder) if url is None else url)
        request.addfinalizer(made.close)
        return made

    return make


@pytest.fixture
def hub(hubs):
    return hubs()


@pytest.fixture
def hybrid(hubs):
    """A hub with the real model."""
    return hubs(model=True)


def pytest_collection_modifyitems(config, items):
    if _ON_POSTGRES:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("sqlite")])
        items[:] = [item for item in items if not item.get_closest_marker("sqlite")]


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with heap.importing():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the slow suites need, so a skip there hides a broken set-up."""
    report = yield
    if report.skipped and os.environ.get("HUB_TEST_NO_SKIPS"):
        report.outcome = "failed"
    return report
