"""The hub's health, and its projects."""

from typing import TypedDict

from hub.replies.memories import Done, Reply
from hub.replies.past import Past


class Model(Reply):
    name: str
    state: str
    problem: str
    downloaded: int
    download_size: int
    pending: int


class Database(Reply):
    engine: str
    location: str
    bytes: int
    journal: str
    vectors: str


class Lan(TypedDict):
    urls: list[str]
    certificate: str | None
    pin: str | None


class Server(Reply, total=False):
    """Empty for a hub that listens nowhere."""

    pid: int
    foreground: bool
    url: str | None
    lan: Lan | None


class You(TypedDict):
    agent: str
    # Every agent in whose shell the command runs.
    shell: list[str]
    # In this project.
    level: str
    limited: bool


class Status(Server):
    you: You
    running: bool
    version: str
    folder: str
    project: str | None
    memories: int
    # Of those, how many are in a language that the model cannot read.
    unread_by_model: int
    proposals: int
    search: str
    model: Model
    past: Past
    database: Database


class Integrity(Reply):
    damage: list[str]
    checked: bool
    backed_up: bool


class Clock(Reply):
    now: str
    latest_change: str
    agrees: bool


class Project(TypedDict):
    name: str
    key: str
    keys: list[str]
    folders: list[str]
    memories: int
    here: bool


class Projects(Reply):
    projects: list[Project]


class Doubt(TypedDict):
    message: str
    hint: str
    blocks: bool


class Here(Reply):
    project: str | None
    doubt: Doubt | None
    git: str


class AccessChange(TypedDict):
    agent: str
    key: str
    domain: str | None
    before: str
    after: str


class ProjectChanged(Done):
    project: str


class ProjectLinked(ProjectChanged):
    keys: list[str]
    access: list[AccessChange]
