"""Hubs that share a folder, or meet through bundles."""

import pytest


@pytest.fixture
def folder(scratch):
    return scratch / "shared"


@pytest.fixture
def first(hubs, folder):
    made = hubs()
    made.owner("sync.init", folder=str(folder))
    return made


@pytest.fixture
def joiner(hubs, first, folder):
    def make(hub=None, where=folder):
        hub = hub or hubs()
        hub.owner("sync.join", folder=str(where), code=invitation(first))
        return hub

    return make


@pytest.fixture
def second(joiner):
    return joiner()


def invitation(hub):
    return hub.owner("sync.invite")["code"]


def sync(*hubs):
    return [hub.owner("sync.now") for hub in hubs][-1]


def files(folder):
    return set(folder.glob("*.hubsync"))


def everything(hub):
    return sorted(hub.export().splitlines())


def fill(hub, project="shop"):
    """Something in every slot."""
    agent = hub.agent("cursor")
    old, new, gone, erased = (
        agent.write(text, project=project, entity="Stripe", tags=["billing"], domain="work")
        for text in ("We bill monthly", "Invoices go out yearly", "A passing idea", "Never to be seen")
    )
    agent("correct", id=new, content="Invoices go out each January")
    agent("supersede", ids=[old], by=new)
    agent("link", links=[{"from": new, "to": old, "relation": "related"}])
    agent("confirm", ids=[new])
    agent("forget", ids=[gone])
    hub.owner("pin", ids=[new])
    hub.owner("erase", ids=[erased])
    agent("progress.add", kind="blocked", content="Waiting for the tax number", project=project)
    agent("briefing.save", entity="Stripe", summary="Our payment provider", project=project)
    agent("domains.register", domain="work", description="The day job")
    agent.write("Größe zählt 日本語", private=True)
    return old, new, gone


def meet(one, other):
    one.merge(other.export(), erase=True)
    other.merge(one.export(), erase=True)


def shared(pair, text="We use npm"):
    id = pair[0].owner.write(text)
    meet(*pair)
    return id


def corrected_twice(pair, **more):
    id = shared(pair)
    pair[0].agent("cursor")("correct", id=id, content="We use yarn")
    pair[1].agent("codex")("correct", id=id, content="We use pnpm", **more)
    return id
