"""An invented team's memory, with something for every page of the dashboard."""
# ruff: noqa: E501

import random
import time

from hub import times
from tests.support.machine import git, repository
from tests.support.sessions import reply, work
from tests.support.syncing import meet

# Name, agent, project, type, days ago, text, tags, entity.
NOTES = """
pnpm|claude-code|storefront|decision|0.02|We use pnpm, not npm: the workspace relies on its strict hoisting.|tooling|
retry|cursor|billing|warning|0.1|Payment webhooks can arrive twice and out of order. Deduplicate on the event id before touching the ledger.|webhooks,payments|Ledger service
queue|codex|billing|decision|0.3|The job queue lives in PostgreSQL with SKIP LOCKED. Redis would be a second service to run for 40 jobs a minute.|architecture|Ledger service
terse|owner|global|preference|1|Keep commit subjects under 60 characters, and say why in the body.|git|
flaky|claude-code|storefront|error_pattern|1.4|"Target closed" in the checkout tests means the seed script is still running. Wait for /healthz first.|tests,ci|Checkout
cents|claude-code|billing|guideline|2|Store money as integer minor units with a currency code. Never use floats.|payments|Ledger service
owners|claude-desktop|global|organization|3|The payments team owns billing, and reviews every schema migration.|team|Payments team
edge|cursor|storefront|attempt|4|Tried rendering the cart at the edge. Cold starts added 300 ms, so it went back to the origin.|performance|Checkout
release|codex|storefront|procedure|6|To release: tag main, wait for the canary to hold for 15 minutes, then promote it.|deploy|
offline|gemini|field-app|goal|8|Ship offline mode for the field app before the spring pilot.|roadmap|Spring pilot
merge|gemini|field-app|research|9|Last-writer-wins loses edits to inspection forms. Merging field by field kept them all.|sync|Spring pilot
images|cursor|storefront|lesson|12|Product images caused most of the layout shift. Fixed aspect ratios removed it.|performance|
idem|codex|billing|decision|14|Every POST to the ledger takes an idempotency key, kept for 48 hours.|payments,api|Ledger service
guest|claude-code|storefront|decision|17|Guest checkout stays: forced sign-up lost one order in five in the trial.|product|Checkout
lead|claude-desktop|global|person|20|The pilot lead prefers a short written update on Mondays.|team|Pilot lead
vat|claude-code|billing|fact|23|Tax is rounded on each invoice line, not on the total.|payments,tax|
review|claude-desktop|global|routine|25|Migrations are reviewed on Tuesday and Thursday mornings.|team|Payments team
battery|gemini|field-app|warning|28|Background location drains older phones in four hours. Sample only during a visit.|mobile|
locks|codex|billing|lesson|33|Adding an index without CONCURRENTLY locked invoices for nine minutes.|migrations|
faster|cursor|storefront|goal|40|Bring checkout under two seconds on a mid-range phone.|roadmap|Checkout
"""
LINKS = """retry supports idem, idem part_of queue, cents supports vat, locks informed_by owners, review about owners,
edge part_of faster, images supports faster, guest influences faster, merge supports offline, lead involves offline,
battery influences offline, flaky related release, pnpm related release, locks related queue"""
WORK = (
    "Cart page streams its totals",
    "Invoice export",
    "Form merging",
    "Image pipeline",
    "Refund flow",
    "Map tiles",
)


def ago(days):
    return times.iso(time.time() - days * times.DAY)


def fill(hub, other, folder):
    """`other` is a second machine. Returns ids by name."""
    hub.configure('device = "desk"')
    other.configure('device = "laptop"')
    ids = {}
    for line in NOTES.strip().splitlines():
        name, agent, project, type, days, text, tags, entity = line.split("|")
        writer = hub.owner if agent == "owner" else hub.agent(agent)
        more = {"type": type, "tags": tags, "entity": entity, "created_at": ago(float(days))}
        ids[name] = writer.write(
            text, project=project, domain="people" if tags == "team" else "general", **more
        )
    ends = [link.split() for link in LINKS.split(",")]
    hub.owner("link", links=[{"from": ids[one], "relation": kind, "to": ids[two]} for one, kind, two in ends])
    hub.owner("pin", ids=[ids["cents"], ids["terse"]])
    hub.owner("confirm", ids=[ids["queue"], ids["pnpm"]])
    hub.agent("codex")(
        "correct",
        id=ids["idem"],
        content="Every POST or PUT to the ledger takes an idempotency key, kept for 7 days.",
    )
    hub.agent("cursor")("confirm", ids=[ids["idem"]], reason="It matches the middleware.")
    hub.agent("claude-code")(
        "briefing.save",
        entity="Ledger service",
        summary="It records every payment in integer minor units. Writes are idempotent, and its jobs queue in PostgreSQL.",
    )
    hub.owner(
        "archive",
        ids=[hub.agent("cursor").write("The old admin panel runs on port 4000.", created_at=ago(90))],
    )
    hub.owner("forget", ids=[hub.agent("codex").write("Staging is reset every night.", created_at=ago(50))])
    ids["code"] = moved_on(hub, folder)
    _progress(hub, ids)
    _access(hub)
    _inbox(hub, other, ids)
    return ids


def moved_on(hub, folder):
    repository(folder)
    (folder / "limits.py").write_text("BURST = 20\n")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Limit bursts")
    text = "The gateway allows bursts of 20 requests for each client."
    id = hub.agent("claude-code", folder).write(
        text, type="file_context", files=["limits.py"], created_at=ago(2.5)
    )
    (folder / "limits.py").write_text("BURST = 500\n")
    return id


def _progress(hub, ids):
    chance = random.Random(3)
    for number in range(52):
        kind = chance.choices(["shipped", "advanced", "started", "stalled", "blocked"], [5, 6, 3, 1, 1])[0]
        project, goal = chance.choice([("storefront", ids["faster"]), ("field-app", ids["offline"])])
        text = f"{chance.choice(WORK)}, step {number + 1}"
        hub.agent("claude-code")(
            "progress.add", kind=kind, content=text, project=project, goal=goal, at=ago(chance.uniform(0, 80))
        )


def _access(hub):
    hub.grant("gemini", "propose")
    hub.grant("gemini", "none", project="billing")
    hub.grant("cursor", "read-only", project="billing")
    hub.grant("*", "none", domain="people")
    hub.grant("claude-desktop", "read-write", domain="people")
    hub.owner("token.create", agent="ci-bot", expires="30d")
    hub.agent("cursor").error("remember", content="Refunds skip the ledger", project="billing")
    hub.agent("ci-bot", auth="token").found("release")
    hub.agent("claude-code").found("ledger")


def distil(hub):
    hub.grant("gemini", "propose")
    said = reply("I chose SQLite for the offline cache because it needs no server.")
    work(hub, said, agent="gemini", project="field-app")


def _inbox(hub, other, ids):
    meet(hub, other)
    hub.agent("codex")(
        "correct",
        id=ids["release"],
        content="To release: tag main, wait for the canary to hold for 30 minutes, then promote it.",
    )
    other.agent("claude-code")(
        "correct",
        id=ids["release"],
        content="To release: merge to main. The canary promotes itself after 15 minutes.",
    )
    meet(hub, other)
    hub.agent("gemini")(
        "correct",
        id=ids["battery"],
        content="Background location drains older phones in three hours. Sample only during a visit, once a minute.",
    )
    distil(hub)
    said = [("Sessions expire after 30 days.", 21), ("Sessions expire after 12 hours.", 5)]
    old, new = (
        hub.agent("cursor").write(text, project="storefront", created_at=ago(days)) for text, days in said
    )
    hub.owner("link", links=[{"from": new, "to": old, "relation": "contradicts"}])
    hub.agent("claude-code").write(
        "The staging gate opens with the phrase BLUE-HERON-4417.", created_at=ago(45)
    )
    rules = hub.folder / "scrub"
    rules.mkdir(exist_ok=True)
    (rules / "own.toml").write_text(RULE)


RULE = """
[[rule]]
kind = "gate_phrase"
match = ["BLUE-HERON-0000"]
no_match = ["a blue heron"]
pattern = 'BLUE-HERON-[0-9]{4}'
"""
