"""What one client saves reaches the models of the others, with nothing set up but `hub install`."""

import pytest

from hub.mcp import catalog
from tests.clients.model import Call
from tests.support.machine import until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

# No word of a question is in its fact, so only the embedding model can find it.
FACTS = {
    "claude-code": (
        "Customers pay by credit card through Stripe",
        "Which billing provider handles checkout?",
    ),
    "codex": ("Orders live in PostgreSQL tables", "Which database stores purchases?"),
    "gemini": ("Never deploy to production on Fridays", "Which weekday is bad for shipping releases?"),
}


@pytest.mark.parametrize("writer", FACTS)
@pytest.mark.parametrize("cold", [False, True], ids=["running", "cold"])
def test_one_client_saves_and_the_other_two_recall(desk, writer, cold):
    def ask(name, prompt, step):
        if cold:
            desk.run("stop")
            until(lambda: not desk.hubs())
        client = desk.clients[name]
        session = client.ask(prompt, step)
        core = {client.provider.hub_tool(tool["name"]) for tool in catalog.tools("core", "read-write")}
        assert core <= set(session.tools())
        assert desk.hubs(), "the hub must outlive the client that started it"
        return session

    # Without hooks, MCP is the only way for the text to travel.
    desk.install("--no-hooks")
    if not cold:
        desk.run("start")
    fact, question = FACTS[writer]
    saved = ask(writer, "Remember this", Call("memory_write", content=fact, type="decision"))
    assert "Saved" in saved.results[0]

    for reader in [name for name in FACTS if name != writer]:
        session = ask(reader, question, Call("memory_search", query=question))
        assert not session.saw(fact, 0)
        assert fact in session.results[0]
        assert writer in session.results[0]

    [memory] = desk.json("list", cwd=desk.project)["memories"]
    assert (memory["content"], memory["agent"], memory["project"]) == (fact, writer, "shop")


def test_keywords_alone_answer_none_of_the_questions(hub):
    for fact, question in FACTS.values():
        hub.owner.write(fact)
        assert hub.owner.found(fact)[0] == fact
        assert fact not in hub.owner.found(question)
