"""A memory's triggers. A rule with none written gets the paths and commands that it names, if any."""

import re
from typing import TYPE_CHECKING, NamedTuple

from hub.triggers import programs, shell
from hub.triggers.commands import check_command
from hub.triggers.files import check_file
from hub.vocabulary import MANAGED_TYPES, RULE_TYPES

if TYPE_CHECKING:  # The CLI loads this module, and must not load pydantic.
    from hub.model import Content

# A memory of another type is a rule if it is worded as one.
_ORDER = re.compile(r"(?i)\b(?:must|(?:^|(?<=[.:;,!\n] )|(?<=\n))(?:never|always|do not|don.t|avoid))\b")
# A text that names more is a map or a manual, and is about none of them.
MAX_DERIVED = 4
MAX_READ = 10_000
_NEAR = 80

_FENCED = re.compile(r"(?s)```.*?(?:```|$)")
_LINK = re.compile(r"\[[^\[\]\n]{1,200}\](?:\([^()\s]*\)|\[[^\[\]\n]*\])|\b\w{1,10}://\S+")
_CODE = re.compile(r"`([^`\n]{1,200})`")
_PATH = re.compile(r"(?<![^\s(\"'])[\w.*@-][\w.*@/\[\]-]{0,200}[\w*/](?![^\s,.;:)\"'!?])")
_EXTENSIONS = re.compile(
    r"[\w*\]]\.(?:py|pyi|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|[ch]|cc|cpp|hpp|cs|mm?|php|sh|sql|proto|mdx?|rst"
    r"|jsonc?|ya?ml|toml|ini|cfg|xml|lock|txt|s?css|html|vue|svelte|tf|gradle|mod|sum|snap|graphql|prisma)$"
)
_PRODUCT = re.compile(r"(?i)(?:node|next|nuxt|vue|react|three|d3|chart|express|nest|ember)\.js")
# What comes after these is an example, or somewhere to read more.
_ASIDE = re.compile(
    r"(?i)\b(?:see|e\.g\.|i\.e\.|such as|like|for example|refer to|(?:described|documented) in)\W[^.;\n]*$"
)
_WARNING = re.compile(r"(?i)\b(?:never|not|don.t|avoid|no|instead of|rather than|forbidden)\b[^.;:,\n]*$")
_WARNING_AFTER = re.compile(r"(?i) (?:(?:is|are) (?:not|never|forbidden|banned)|must (?:not|never)|breaks)\b")
# Rules name these as further reading, unless they speak of changing them.
_GUIDE = re.compile(r"(?:README|CONTRIBUTING|AGENTS|CLAUDE|SKILL|\w+_template)\.md$")
_CHANGING = re.compile(r"(?i)\b(?:edit|chang|modif|updat)\w*\b[^.;\n]*$")
_GIT = "add|commit|push|pull|rebase|merge|reset|checkout|switch|stash|tag|clean|restore|cherry-pick|mv|rm"
_PACKAGES = "install|add|ci|publish|update|upgrade|remove|uninstall"
# Without backticks, only what cannot be a phrase of English.
_BARE_COMMAND = re.compile(
    rf"\b(?:git (?:{_GIT})|(?:npm|pnpm|yarn|pip|poetry|cargo|uv) (?:{_PACKAGES})"
    r"|(?:terraform|kubectl) (?:apply|destroy|delete)|rm(?= -))\b(?: --?[A-Za-z][\w-]*)*"
    r"|(?:(?<=not )|(?<=never )|(?<=use )|(?<=or )|(?<=instead of ))(?:npm|pnpm|yarn|pip)(?= or |[,.;]|$)"
)
# Programs of many jobs, which need a subcommand or a flag to say anything, and programs of one.
_MANY_JOBS = re.compile(
    "git|gh|npm|pnpm|yarn|bun|deno|cargo|go|make|just|uv|pip|poetry|docker|kubectl|helm|terraform|mvn|gradlew?"
    "|dotnet|swift|bundle|rails|rake|mix|composer|brew|aws|gcloud|az|alembic|prisma|bazel|turbo|python|node|rm"
)
_ONE_JOB = re.compile(
    "pytest|tox|nox|ruff|mypy|black|eslint|prettier|tsc|jest|vitest|playwright|golangci-lint|gofmt|xcodebuild"
    "|pre-commit|rspec|rubocop|phpunit|npx|sudo|psql|docker-compose"
)
_LOOKING = re.compile(r"git (?:status|diff|log|show|branch|grep|blame)|gh \w+ (?:view|list)")
_SUBCOMMAND = re.compile(r"[a-z][a-z\d:_-]*")


class Triggers(NamedTuple):
    """False if there are none."""

    files: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    is_derived: bool = False

    def __bool__(self) -> bool:
        return bool(self.files or self.commands)


def of(body: "Content") -> Triggers:
    if body.type in MANAGED_TYPES:
        return Triggers()
    # A known error comes when it happens again. Its files only say where it was met.
    if "signature" in body.data:
        return Triggers((), body.commands)
    if body.files or body.commands:
        return Triggers(body.files, body.commands)
    is_rule = body.type in (*RULE_TYPES, "preference") or _ORDER.search(body.content, 0, MAX_READ)
    return derive(body.content) if is_rule else Triggers()


def derive(text: str) -> Triggers:
    """Blocks of code are passed over: they show how to do a thing, and not when it matters."""
    prose = _LINK.sub("_", _FENCED.sub("\n", text[:MAX_READ]))
    bare = _CODE.sub(lambda code: "_" * len(code[0]), prose)
    files, commands = [], []
    for found in (*_CODE.finditer(prose), *_PATH.finditer(bare), *_BARE_COMMAND.finditer(bare)):
        is_code = found.re is _CODE
        named = found[1].strip() if is_code else found[0]
        if found.re is _PATH and "." not in named and "/" not in named:
            continue
        before = bare[max(0, found.start() - _NEAR) : found.start()]
        if _ASIDE.search(before) or (_GUIDE.search(named) and not _CHANGING.search(before)):
            continue
        is_warning = bool(_WARNING.search(before) or _WARNING_AFTER.match(bare, found.end()))
        files.append(_file(named, is_code=is_code, is_warning=is_warning))
        if found.re is not _PATH:
            commands.append(_command(named, is_warning=is_warning))
    return Triggers(_few(files), _few(commands), is_derived=True)


def _few(found: list[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(filter(None, found)))
    return distinct if len(distinct) <= MAX_DERIVED else ()


def _file(named: str, *, is_code: bool, is_warning: bool) -> str:
    path = named.removeprefix("./")
    if not re.fullmatch(r"[\w.*][\w.*@/\[\]-]*", path) or re.match(
        r"\.\.|path/to|\w+\.(?:com|io|org)/", path
    ):
        return ""
    is_file = bool(_EXTENSIONS.search(path)) and not _PRODUCT.fullmatch(path)
    is_folder = path.endswith(("/", "/*", "/**")) or (is_code and path.count("/") > 1)
    # Many a rule mentions `src/` or `tests/` in passing.
    is_folder = is_folder and (is_warning or "/" in path.rstrip("/*"))
    # `*.py` would speak at nearly every file.
    if not (is_file or is_folder) or re.fullmatch(r"[*/]*(?:\.\w+)?", path):
        return ""
    try:
        check_file(path)
    except ValueError:
        return ""
    # A name alone does not say where it lies.
    return path if "/" in path.rstrip("/") or "*" in path else f"**/{path}"


def _command(named: str, *, is_warning: bool) -> str:
    """A flag is kept only in a warning. Advice to pass one must come when it is left out."""
    found = shell.read(named).commands
    try:
        check_command(named)
    except ValueError:
        return ""
    if not found or not named[0].islower():
        return ""
    program, *rest = found[-1] if _ONE_JOB.fullmatch(found[-1][0]) else found[0]
    flags = [word.partition("=")[0] for word in rest if programs.is_flag(word)] if is_warning else []
    if _ONE_JOB.fullmatch(program):
        return " ".join([program, *flags]) if rest or is_warning else ""
    if not _MANY_JOBS.fullmatch(program):
        return ""
    has_second = program == "gh" or rest[:1] in (["run"], ["compose"], ["mod"])
    words = [program]
    for word in rest[: 1 + has_second]:
        if not _SUBCOMMAND.fullmatch(word) or program == "rm":
            break
        words.append(word)
    trigger = " ".join(words + flags)
    if is_warning:
        return "" if trigger == program and (rest or program in ("git", "python", "node")) else trigger
    return trigger if len(words) > 1 + has_second and not _LOOKING.match(trigger) else ""
