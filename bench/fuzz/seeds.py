"""Valid inputs to start from."""

import json
import sqlite3
import zipfile
from contextlib import closing
from io import BytesIO
from pathlib import Path

SAMPLES = Path(__file__).parents[2] / "tests" / "samples"
MAY = "2025-05-01T10:00:00Z"


def lines(*values) -> bytes:
    return "\n".join(map(json.dumps, values)).encode()


def each(*values) -> list[bytes]:
    return [value.encode() if isinstance(value, str) else lines(value) for value in values]


RECORD = {"content": "We use pnpm", "type": "decision", "tags": ["js"], "created_at": MAY, "ref": "1"}
RECORD |= {"data": {"a": 1}, "files": ["a.py"], "ttl": "2d", "confidence": 0.5, "valid_to": "2030-01-01"}
LODIS = {"id": "a", "content": "Mira leads", "learned_at": MAY, "domain": "work", "superseded_by": "b"}
LODIS |= {"entity_type": "snippet", "structured_data": {"snippet_type": "shipped", "linked_goal_id": "b"}}
SERVICE = {"content": "The cap is 9", "content_hash": "a", "tags": "x,y", "created_at": 1.7e9}
CHAT = {
    "current_node": "b",
    "create_time": 1.7e9,
    "mapping": {
        "a": {"message": {"content": {"content_type": "user_editable_context", "user_profile": "```Hi```"}}},
        "b": {"parent": "a", "message": {"recipient": "bio", "content": {"parts": ["Likes tea"]}}},
    },
}
RECORDS = [lines(RECORD, RECORD), *each([RECORD, "A text"], {"memories": [{"text": "A", "labels": "a;b"}]})]
EXPORTS = each(
    {
        "exportedAt": MAY,
        "memories": [LODIS, {**LODIS, "id": "b", "content": "Ship it"}],
        "connections": [{"source_memory_id": "a", "target_memory_id": "b", "relationship": "related"}],
    },
    {"export_metadata": {}, "memories": [{**SERVICE, "metadata": {"agent_id": "x", "superseded_by": "b"}}]},
    {"preferences": [{"id": 1, "content": "Tabs", "metadata": {"tags": ["a"]}}], "guidelines": []},
    [
        {
            "memory_id": "a",
            "summary": "Use Celery",
            "status": "superseded",
            "supersedes": ["b"],
            "files": ["a"],
        }
    ],
    {
        "entities": [{"name": "Mira", "entityType": "person", "observations": ["Likes tea"]}],
        "relations": [{"from": "Mira", "to": "Acme", "relationType": "works_at"}],
    },
    [CHAT],
)
TABLES = each(
    'content,type,date,confidence,tags\n"We use, pnpm",decision,13/02/2025,50%,a;b\nTwo,fact,45000,0.5,\n',
    "sep=;\nTitle\nnote;created;owner\nOne;2025-01-02;N/A\nTotal;;\n",
)
PROSE = each(
    "---\ndescription: Style\nglobs:\n - *.py\n---\n# Rules\n\nAlways:\n- Use **tabs**\n  - in `a.py`\n\n"
    "## Build\n1. Run\n```sh\nmake\n```\n| a | b |\n|---|---|\n| 1 | 2 |\n\n> Note @docs/a.md\n<!-- x -->\n",
    "---\nname: Tea\ntype: user\n---\n- [Index](a.md) more\nLikes tea.\n",
    '// Rules\nconst goodHabits = [\n  "Use hooks",\n];\nconst layout = `\nsrc/\n`;\n',
    {"rules": {"style": ["Use tabs"]}},
    '---\napplyTo: "src/**/*.{ts,tsx}"\nalwaysApply: false\n---\n<rule name="a" because="b">\n<bad>\n'
    "Never run `git push --force`.\n</bad>\n<good>Use `db/*.sql`</good>\n</rule>\n<private>x</private>\n",
    "Saved memories\n[2025-01-02] - Likes tea\n1. [unknown] Has a cat\n",
    '[user]\n name = "Mira" ; x\n[alias]\n co = checkout \\\n -b\n[remote "a"]\n url = x\n',
)


def _turn(number: int, kind: str, content) -> dict:
    row = {"type": kind, "sessionId": "s", "uuid": f"u{number}", "parentUuid": None, "timestamp": MAY}
    return {**row, "cwd": "/shop", "gitBranch": "main", "message": {"content": content}}


def _shell(number: int, command: str, output: str, failed: bool = False) -> list[dict]:
    use = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output, "is_error": failed}
    return [_turn(number, "assistant", [use]), _turn(number + 1, "user", [result])]


TRANSCRIPT = lines(
    _turn(0, "user", "No, never use npm here. We decided to use pnpm because npm broke the lockfile."),
    *_shell(1, "pytest", "Exit code 1\nModuleNotFoundError: No module named 'yaml'", True),
    *_shell(3, "pip install pyyaml", "Installed"),
    *_shell(5, "pytest", "3 passed"),
    *_shell(
        7, "git commit -m \"$(cat <<'E'\nPin yaml\n\nBecause it broke.\nE\n)\"", "[main abc1234] Pin yaml"
    ),
    _turn(9, "assistant", [{"type": "text", "text": "The root cause was a missing pin. I fixed `a.py`."}]),
)


def _codex(*payloads: dict) -> bytes:
    rows = [("session_meta", {"id": "s", "cwd": "/shop", "source": "cli"})]
    rows += [("event_msg" if "item" in one else "response_item", one) for one in payloads]
    return lines(*({"timestamp": MAY, "type": kind, "payload": payload} for kind, payload in rows))


_PATCH = "*** Update File: a.py\n+a"
_ITEMS = [
    {"type": "UserMessage", "content": [{"text": "Fix the bill"}]},
    {"type": "CommandExecution", "command": ["bash", "-lc", "make"]},
    {"type": "FileChange", "changes": [{"path": "/shop/a.py"}]},
    {"type": "AgentMessage", "content": "Done"},
]
_GEMINI = {"sessionId": "s", "projectHash": "ab", "startTime": MAY}
_CALLS = [
    {"name": "run_shell_command", "args": {"command": "cat <<E\na\nE"}},
    {"name": "write_file", "args": {"file_path": "a.py"}, "status": "success"},
]
_MESSAGES = [
    {"id": "1", "timestamp": MAY, "type": "user", "content": [{"text": "Fix the bill"}]},
    {"id": "2", "timestamp": MAY, "type": "gemini", "content": "Done", "toolCalls": _CALLS},
]
CONVERSATIONS = [
    TRANSCRIPT,
    _codex(*({"type": "item_completed", "item": item} for item in _ITEMS)),
    _codex(
        {"type": "message", "role": "user", "content": [{"text": "<a>b</a>"}, {"text": "Fix the bill"}]},
        {"type": "function_call", "name": "shell", "arguments": '{"command": ["make", "a b"]}'},
        {"type": "custom_tool_call", "name": "apply_patch", "input": _PATCH},
    ),
    lines({**_GEMINI, "messages": _MESSAGES}),
    lines(_GEMINI, *_MESSAGES, {"$rewindTo": "2"}, {"$set": {"messages": _MESSAGES}}),
]
SHARED = [
    *(path.read_bytes() for path in sorted((SAMPLES / "shared-1").iterdir())),
    b"<!-- a -->\n---\npaths: [*.sql, db/{a,b}]\ncommand: make\nguard: yes\n---\nA\n```\n<!-- b -->\n```\n",
]
LINES = each(
    "cd api && sudo -u a env A=1 git -C .. push -f origin +main 2>&1 | tee -a log/{a,b}.txt; (rm -rf $X)",
    "bash -lc 'sed -i s/a/b/ a.py' || cat <<'E' > \"b c.py\"\n$(ls `pwd`)\nE\nfind . -exec rm {} \\;",
    "for f in *.py; do uv run python -m pytest $f; done # a\nif [ -f a ]; then xargs -n1 cp a <(ls); fi",
    'pwsh -Command "Set-Location C:\\a; Get-Content `"b`" | Out-File -Path @(\'c\')"; cmd /c del a',
)
TRIGGERS = each(
    "db/**/*.{sql,ddl}",
    "./app/[id]/[a-z]?\\[.tsx",
    "git push --force-with-lease=a -fu *",
    "cd api && npm run db:reset",
    "Never edit `gen/api.pb.go` or files in vendor/, and run `make gen` before `git commit`, not [a](b.md).",
)
_TOOL = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": "/shop", "tool_use_id": "t"}
HOOKS = each(
    {"hook_event_name": "SessionStart", "source": "compact", "workspace_roots": ["/shop"]},
    {"hook_event_name": "BeforeAgent", "prompt": "<hook_context>a</hook_context> Use pnpm", "timestamp": MAY},
    {"hook_event_name": "Stop", "last_assistant_message": "Done", "cursor_version": "1"},
    {**_TOOL, "tool_name": "Bash", "tool_input": {"command": "cd hub; ls"}, "tool_response": {"stdout": "a"}},
    {**_TOOL, "tool_name": "shell", "tool_input": {"command": ["a"]}, "tool_output": '{"exitCode": 1}'},
    {**_TOOL, "tool_name": "apply_patch", "tool_input": {"patch": "*** Add File: a.py\n+a"}},
    {
        **_TOOL,
        "tool_name": "exec",
        "tool_input": {"cmd": "a"},
        "tool_response": {"llmContent": "Exit Code: 1"},
    },
    {**_TOOL, "hook_event_name": "PostToolUseFailure", "tool_name": "Edit", "error": "Error: no such file"},
    {"agent_action_name": "post_write_code", "tool_info": {"file_path": "/shop/a.py"}},
    {"agent_action_name": "pre_run_command", "tool_info": {"command_line": "make", "cwd": "/shop"}},
    {**_TOOL, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make a"}},
    {**_TOOL, "hook_event_name": "preToolUse", "tool_name": "Write", "tool_input": {"files": ["a.py"]}},
    {**_TOOL, "tool_name": "Read", "tool_input": {"file_path": "a.py"}, "agent_id": "b"},
    {**_TOOL, "tool_name": "exec", "tool_input": '{"cmd": "make", "workdir": "a"}', "timestamp": MAY}
    | {"tool_result": {"text_result_for_llm": "a\n<exited with exit code 1>"}},
    {**_TOOL, "tool_name": "shell", "tool_input": {"command": "make"}}
    | {"error": "Command: make\nOutput: a\nError: b\nExit Code: 2"},
    {"hook_event_name": "UserPromptSubmit", "prompt": "Read @a.py", "submitted_prompt": "Read"},
    {"event": "PreToolUse", "working_dir": "/shop", "tool_name": "shell", "tool_input": {"command": "make"}},
    {"conversationId": "s", "workspacePaths": ["/shop"], "invocationNum": 0, "error": "a"}
    | {"toolCall": {"name": "run_command", "args": {"CommandLine": "make", "Cwd": "/shop"}}},
    {"hook_event_name": "beforeSubmitPrompt", "cursor_version": "1", "workspace_roots": ["/c:/a"]}
    | {"prompt": "GrÃ¼ÃŸe"},
)
YAML = each(
    "# Me\nextensions:\n  db:\n    args:\n    - a # b\n    note: |\n      c\n\n# Next\nmodel: &a x\nb: *a\n",
    "---\nextensions: {db: {cmd: x}} # a\n",
    "model: 'a'",
)
JSONC = each(
    '// Mine\n{\n\t"mcpServers": { /* a */\n\t\t"db": {"command": "x", "args": [1,],}, // b\n\t},\n}\n',
    {
        "permissions": {"allow": ["Bash(ls)"]},
        "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}]},
        "mcpServers": {"hub": {"url": "https://localhost", "headers": {"a": "b"}}},
    },
    {"version": 1, "hooks": {"stop": [{"command": "say done"}]}, "servers": {}},
)
TOML = each(
    '# Mine\nmodel = "a"\nnote = """\n[mcp_servers.hub]\n"""\n\n[mcp_servers.db] # a\nargs = [\n["x"],\n]\n'
    '\n# Next\n[[profiles]]\n"a.b".c = 1979-05-27\n',
    'mcp_servers = { db = { command = "x" } }\n',
    'mcp_servers.db.command = "x"\n[features]\nhooks = true',
)
SETTINGS = each(
    'device = "a"\n[http]\nport = 1\nnames = ["a"]\n[scrub]\npreset = "strict"\nallow = ["*@a.b"]\n'
    '[scrub.actions]\nemail = "allow"\n[sync]\nkeep_out = ["a"]\n[distil]\ntimeout = 1.5\n',
    'sync.automatic = false\ncapture = { days = 3, exclude = ["~/a"] }\n',
)
RULE_FILES = each(
    "allow = ['*@a.b']\n[[rule]]\nkind = 'acme'\npattern = ['acme_(?P<secret>[0-9a-f]{8})', '(?i)é+\\b']\n"
    "keywords = ['acme']\ncontext = 'key'\ncheck = 'filled'\ngroup = 'pii'\n"
    "match = 'key acme_<<hex:8>>'\nno_match = ['acme_']\n",
    "[[rule]]\nkind = 'a'\npattern = 'x\\d'\nmatch = 'x1'\n",
)
QUERIES = each(
    'What did we decide on 3 May 2024 about "getUser_id" in src/a.py?',
    "two weeks ago, last friday, in June, 2024-05-03 NEAR(a b) OR -c* 日本語 Größe",
)
DATES = each(
    MAY, "3 May 2024 10:00 pm EST", "13/02/25", "90d", "last 3 weeks", "1700000000.5", "1-jan-25 +0200"
)


def _request(method: str, **params) -> dict:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


RELAY = [
    lines(
        _request("initialize", protocolVersion="2025-06-18", capabilities={"roots": {}}),
        {"method": "notifications/initialized"},
        {"id": "hub-roots", "result": {"roots": [{"uri": "file:///shop"}]}},
    ),
    *each(
        _request("tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "2026-07-28"}),
        _request("prompts/get", name="onboard", arguments={"a": "b"}),
        _request("resources/read", uri="memory://context"),
        _request("tools/call", name="memory_write", arguments=RECORD),
        _request("tools/call", name="memory_get", arguments={"ids": ["abcd"], "format": "json"}),
        _request("tools/call", name="memory_search", arguments={"query": "a", "limit": 3, "since": "2d"}),
        _request("tools/call", name="memory_context", arguments={"token_budget": 500, "type": ["fact"]}),
    ),
]


def entries() -> list[dict]:
    """The frozen samples, and the bodies that they lack."""
    files = (SAMPLES / f"{name}.jsonl" for name in ("plain", "guarded", "scrubbed", "shared-1"))
    found = [json.loads(line) for file in files for line in file.read_bytes().splitlines()[1:]]
    note = {
        "content": "We bill",
        "project": "name:shop",
        "confidence": 0.5,
        "files": ["a.py"],
        "session": "s",
    }
    note |= {"anchors": {"a.py": "0"}, **dict.fromkeys(("created_at", "valid_from", "valid_to"), MAY)}
    bodies = [
        {**note, "expires_at": MAY},
        {"content": "We bill", "type": "checkpoint", "data": {"goal": "a", "done": ["b"], "next": ["c"]}},
        {
            "content": "We bill",
            "type": "document",
            "data": {"location": "a", "source_system": "b", "kind": "c"},
        },
        {"content": "We bill", "type": "error_pattern", "data": {"signature": "a", "error": "b", "fix": "c"}},
        {"content": "We bill", "type": "progress", "data": {"kind": "shipped", "url": "a", "goal": "b"}},
    ]
    for number, body in enumerate(bodies):
        found.append({**found[1], "id": f"{number:032x}", "subject": f"{number + 16:032x}", "body": body})
    evidence = {"event": "a", "kind": "prompt", "excerpt": "We bill", "at": MAY, "session": "s"}
    return [*found, {**found[1], "id": "f" * 32, "slot": "evidence", "body": evidence}]


def database() -> bytes:
    with closing(sqlite3.connect(":memory:")) as store:
        store.execute("PRAGMA page_size = 512")
        store.execute(f"CREATE TABLE memories ({', '.join(SERVICE)})")
        store.execute("INSERT INTO memories VALUES (?, ?, ?, ?)", list(SERVICE.values()))
        store.execute("CREATE TABLE memory_graph AS SELECT 'a' AS source_hash, 'a' AS target_hash")
        store.commit()
        return store.serialize()


def archive(name: str, value, method: int) -> bytes:
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        file.writestr(zipfile.ZipInfo(name), lines(value), method)
    return packed.getvalue()
