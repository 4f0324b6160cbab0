"""`hub scrub` on one machine costs no other a change or its only copy, by any carrier and in any order."""

import base64
import json
import random
from itertools import permutations

import pytest

from hub import history
from hub.model import Entry
from hub.operations.sync import folder_carrier, peering, succession
from hub.scrub import imitation
from hub.store import entries as store_entries
from hub.sync import bundle
from tests.support.machine import files_holding, repository
from tests.support.secrets import own_rule, word

MARK = "[REDACTED:badge]"


class Pair:
    """Two hubs with one note that holds a secret. Only the first has a rule for it."""

    def __init__(self, hubs, scratch, carrier, open_port, turn):
        self.one, self.other = hubs(), hubs()
        self.carrier, self.turn, self.folder = carrier, turn, scratch / "shared"
        self.secret, self.shop = word(), repository(scratch / "shop", "https://example.org/acme/shop")
        if carrier != "export":
            self.one.owner("sync.init", **({"folder": str(self.folder)} if carrier == "folder" else {}))
            code = self.one.owner("sync.invite")["code"]
            if carrier == "folder":
                self.other.owner("sync.join", folder=str(self.folder), code=code)
            else:
                self.other.owner("sync.join", folder=open_port(self.one), code=code)
                self.one.owner("sync.join", folder=open_port(self.other), code=code)
        self.id = self.one.as_owner(self.shop).write(f"Deploy with {self.secret} on Mondays")
        self.meet()

    def __iter__(self):
        return iter((self.one, self.other))

    def scrub(self, hub=None):
        own_rule(hub or self.one, "zq[a-z]{15}", word())
        return (hub or self.one).owner("scrub")["findings"][0]["new_id"]

    def meet(self):
        """Until all is quiet."""
        order = [*self][:: self.turn]
        for _ in range(5):
            moved = 0
            for hub, far in (order, order[::-1]):
                if self.carrier == "export":
                    moved += far.merge(hub.export(), erase=True)["entries"]
                else:
                    done = hub.owner("sync.now")
                    assert done["errors"] == done["problems"] == []
                    moved += done["merged"] + done["published"]
            if not moved:
                return
        raise AssertionError("The hubs never go quiet.")

    def agree(self, *texts, conflicts=()):
        self.meet()
        assert sorted(self.one.export().splitlines()) == sorted(self.other.export().splitlines())
        for hub in self:
            assert sorted(hub.agent("cursor").listed(project="all")) == sorted(texts)
            assert [one["kind"] for one in hub.owner("conflicts")["conflicts"]] == list(conflicts)
            assert files_holding(hub.folder, self.secret) == []


@pytest.fixture
def pair(hubs, scratch):
    return Pair(hubs, scratch, "export", None, 1)


@pytest.fixture(params=[(one, turn) for one in ("folder", "peer", "export") for turn in (1, -1)], ids=str)
def any_pair(request, hubs, scratch, listen):
    return Pair(hubs, scratch, request.param[0], listen, request.param[1])


def part(hub, *subjects):
    return bundle.encode(one for one in bundle.decode(hub.export()) if one.subject in subjects)


def test_a_correction_a_pin_and_a_link_reach_the_copy_once(any_pair):
    pair, other = any_pair, any_pair.other
    other.agent("codex")("correct", id=pair.id, content=f"Deploy with {pair.secret} on Fridays")
    other.owner("pin", ids=[pair.id])
    near = other.owner.write("Releases need a review")
    other.owner("link", links=[{"from": near, "to": pair.id, "relation": "involves"}])
    copy = pair.scrub()
    pair.agree(f"Deploy with {MARK} on Fridays", "Releases need a review")
    memory = pair.one.owner.get(copy, history=True)
    assert (memory["agent"], memory["permanence"], len(memory["history"])) == ("codex", "canonical", 3)
    assert [link.to for link in history.derive(other.hub.store.entries.of([near])[near]).links] == [copy]


@pytest.mark.parametrize("turn", [1, -1])
def test_a_forget_holds(pair, turn):
    pair.turn = turn
    pair.other.owner("forget", ids=[pair.id])
    copy = pair.scrub()
    pair.agree()
    pair.one.owner("restore", ids=[copy])
    pair.agree(f"Deploy with {MARK} on Mondays")


@pytest.mark.parametrize("erased", ["original", "copy"])
def test_a_plain_erasure_takes_a_copy_made_meanwhile(pair, erased):
    pair.scrub()
    pair.other.owner("erase", ids=[pair.scrub(pair.other) if erased == "copy" else pair.id])
    pair.agree()
    assert files_holding(pair.one.folder, "Mondays") == []


@pytest.mark.parametrize("carrier", ["folder", "peer"])
@pytest.mark.parametrize("then", ["include", "erase"])
def test_a_scrub_in_an_excluded_project_stays_on_its_machine(hubs, scratch, listen, carrier, then):
    pair = Pair(hubs, scratch, carrier, listen, 1)
    pair.one.owner("sync.exclude", project=str(pair.shop))
    own_rule(pair.one, "zq[a-z]{15}", word())
    assert "on this machine alone: 1" in " ".join(pair.one.owner("scrub")["notes"])
    pair.meet()
    assert pair.other.owner.listed(project="all") == [f"Deploy with {pair.secret} on Mondays"]
    if carrier == "folder":
        # Rewrites the file that holds the old text.
        spare = pair.other.owner.write("Spare")
        pair.meet()
        pair.one.owner("erase", ids=[spare])
        pair.one.owner("sync.rekey")
        for hub in (pair.other, late := hubs()):
            hub.owner("sync.join", folder=str(pair.folder), code=pair.one.owner("sync.invite")["code"])
        assert late.owner.listed(project="all") == [f"Deploy with {pair.secret} on Mondays"]
    pair.other.owner("correct", id=pair.id, content="Deploy on Fridays")
    pair.meet()
    assert pair.one.owner.listed(project="all") == ["Deploy on Fridays"]
    assert b"REDACTED" not in pair.other.export()
    if then == "include":
        pair.one.owner("sync.include", project=str(pair.shop))
        pair.agree("Deploy on Fridays")
    else:
        pair.one.owner("erase", ids=[pair.id])
        pair.agree()


def test_a_projects_export_carries_its_own_scrubs_and_every_plain_erasure(pair):
    def send(project):
        data = base64.b64decode(pair.one.owner("export", plain=True, project=project)["bundle"])
        pair.other.merge(data, erase=True)
        return sorted(pair.other.owner.listed(project="all"))

    doomed = pair.one.as_owner(pair.shop).write("Doomed")
    pair.meet()
    pair.one.owner.write("Elsewhere", project="blog")
    pair.one.owner("erase", ids=[doomed])
    pair.scrub()
    assert send("blog") == [f"Deploy with {pair.secret} on Mondays", "Elsewhere"]
    pair.other.owner("correct", id=pair.id, content=f"Never use {pair.secret.upper()}")
    assert send("shop") == ["Elsewhere", f"Never use {MARK}"]


@pytest.mark.parametrize("first", ["erasure", "copy"])
def test_an_erasure_and_its_copy_that_arrive_apart(pair, first):
    pair.other.owner("correct", id=pair.id, content="Deploy on Fridays")
    copy = pair.scrub()
    for subject in (pair.id, copy)[:: 1 if first == "erasure" else -1]:
        pair.other.merge(part(pair.one, subject), erase=True)
        assert pair.other.owner.listed(project="all") == ["Deploy on Fridays"]
    pair.agree("Deploy on Fridays")


def test_a_copy_alone_erases_only_with_consent(pair):
    reply = pair.other.merge(part(pair.one, pair.scrub()))
    assert (reply["status"], reply["erased"]) == ("preview", 1)


@pytest.mark.parametrize("carrier", ["folder", "peer"])
def test_no_file_or_message_parts_an_erasure_from_its_copy(hubs, scratch, listen, carrier, monkeypatch):
    pair = Pair(hubs, scratch, carrier, listen, 1)
    copy, sent, encode = pair.scrub(), [], bundle.encode
    for module, name in (
        (folder_carrier, "FILE_ENTRIES"),
        (peering, "PIECE_BYTES"),
        (store_entries, "BATCH"),
    ):
        monkeypatch.setattr(module, name, 1)
    monkeypatch.setattr(bundle, "encode", lambda entries: sent.append(entries) or encode(entries))
    pair.one.owner("sync.now")
    erasing = [{one.subject for one in entries} for entries in sent if any(one.successor for one in entries)]
    assert erasing
    assert all(subjects == {pair.id, copy} for subjects in erasing)


def test_two_machines_that_carry_one_edit_write_one_entry(pair):
    pair.other.owner("correct", id=pair.id, content=f"Not {pair.secret}")
    pair.other.owner("confirm", ids=[pair.id])
    copy = pair.scrub()
    ours, theirs = pair.one.export(), pair.other.export()
    pair.one.merge(theirs, erase=True)
    pair.other.merge(ours, erase=True)
    assert pair.one.merge(pair.other.export())["status"] == "unchanged"
    pair.agree(f"Not {MARK}")
    assert len(pair.one.owner.get(copy, history=True)["history"]) == 3
    assert pair.one.merge(theirs)["status"] == "unchanged"


def test_an_edit_that_first_arrived_blank_is_still_carried(pair):
    pair.other.owner("correct", id=pair.id, content="Deploy on Fridays")
    pair.scrub()
    blank = [one.model_copy(update={"body": None}) for one in bundle.decode(part(pair.other, pair.id))]
    pair.one.merge(bundle.encode(blank))
    pair.one.merge(pair.other.export())
    assert pair.one.owner.listed(project="all") == ["Deploy on Fridays"]


def test_an_edit_crosses_two_scrubs_and_meets_one_made_since(pair):
    pair.one.owner("correct", id=pair.id, content=f"Okapi and {pair.secret}")
    pair.meet()
    pair.other.owner("correct", id=pair.id, content=f"{pair.secret} or okapi")
    pair.scrub()
    own_rule(pair.one, "Okapi", "Okapi")
    copy = pair.one.owner("scrub")["findings"][0]["new_id"]
    pair.one.owner("correct", id=copy, content="Neither")
    pair.other.merge(pair.one.export(), erase=True)
    pair.agree("Neither", conflicts=["correction"])
    versions = pair.one.owner("conflicts")["conflicts"][0]["versions"]
    assert [one["content"] for one in versions] == ["Neither", f"{MARK} or {MARK}"]


@pytest.mark.parametrize("when", ["before", "after"])
def test_two_copies_both_get_what_either_machine_did(pair, when):
    pair.scrub()
    id = pair.scrub(pair.other) if when == "after" else pair.id
    pair.other.owner("correct", id=id, content="Deploy on Fridays")
    if when == "before":
        pair.scrub(pair.other)
    pair.agree("Deploy on Fridays", "Deploy on Fridays", conflicts=["copies"])
    pair.one.owner("conflicts.resolve", id=pair.one.owner("conflicts")["conflicts"][0]["id"], keep=1)
    pair.agree("Deploy on Fridays")


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_forget_hides_both_copies(pair, when):
    pair.scrub()
    pair.other.owner("forget", ids=[pair.scrub(pair.other) if when == "after" else pair.id])
    if when == "before":
        pair.scrub(pair.other)
    pair.agree()


@pytest.mark.parametrize("operation", ["forget", "erase"])
def test_one_of_two_known_copies_can_go_alone(pair, operation):
    copy, _ = pair.scrub(), pair.scrub(pair.other)
    pair.meet()
    pair.other.owner(operation, ids=[copy])
    pair.agree(f"Deploy with {MARK} on Mondays")


def test_erasing_one_of_two_copies_names_the_other(pair):
    copy, twin = pair.scrub(), pair.scrub(pair.other)
    pair.meet()
    assert twin in str(pair.one.owner("erase", ids=[copy])["notes"])
    assert "second copy" not in str(pair.one.owner("erase", ids=[twin])["notes"])


def test_a_proposal_follows_the_memory_to_its_copy(pair):
    pair.other.grant("codex", "propose")
    pair.other.agent("codex")("correct", id=pair.id, content=f"Not {pair.secret}")
    pair.scrub()
    pair.agree(f"Deploy with {MARK} on Mondays")
    [proposal] = pair.other.hub.store.proposals.waiting()
    pair.other.owner("review.accept", ids=[proposal.id])
    pair.agree(f"Not {MARK}")


@pytest.mark.parametrize("during", ["scrub", "import"])
def test_a_correction_made_in_the_middle_is_kept(pair, monkeypatch, during):
    hub, copied = pair.one if during == "scrub" else pair.other, succession.Family.copied
    if during == "import":
        pair.scrub()
    # An import first works out its preview.
    calls = iter([False] * (during == "import") + [True])

    def interrupted(*arguments):
        if next(calls, False):
            hub.owner("correct", id=pair.id, content="Deploy on Fridays")
        return copied(*arguments)

    monkeypatch.setattr(succession.Family, "copied", interrupted)
    if during == "scrub":
        pair.scrub()
    pair.agree("Deploy on Fridays")


def test_a_scrub_by_an_earlier_version_costs_nothing_either(pair):
    pair.other.owner("correct", id=pair.id, content=f"Not {pair.secret}")
    copy = pair.scrub()
    unmarked = [
        Entry.model_validate(
            {name: one for name, one in entry.dump().items() if name not in ("copy_of", "successor")}
        )
        for entry in bundle.decode(pair.one.export())
    ]
    pair.other.merge(bundle.encode(unmarked), erase=True)
    memory = pair.other.owner.get(copy, history=True)
    assert (memory["content"], len(memory["history"])) == (f"Not {MARK}", 2)
    assert pair.other.owner("conflicts")["conflicts"] == []


@pytest.mark.parametrize("seed", (3, 4))
def test_any_order_of_edits_scrubs_and_imports_keeps_every_wording(hubs, scratch, seed):
    def sealed(hub):
        """A plain file would be rewritten by each importer's own rules."""
        return base64.b64decode(hub.owner("export", sync_key=True)["bundle"])

    chance, group, secrets = random.Random(seed), [hubs() for _ in range(3)], [word() for _ in range(3)]
    group[0].owner.write(f"Take 0 of {' '.join(secrets)}")
    group[0].owner("sync.init", folder=str(scratch / "shared"))
    for hub in group[1:]:
        hub.owner("sync.join", folder=str(scratch / "shared"), code=group[0].owner("sync.invite")["code"])
    exports, takes = [sealed(group[0])], {"Take 0"}
    for step in range(1, 20):
        hub, action = chance.choice(group), chance.choice(["correct", "scrub", "import", "import"])
        if action == "correct":
            memory = chance.choice(hub.owner("list")["memories"])
            takes.add(f"Take {step}")
            hub.owner(
                "correct", id=memory["id"], content=f"Take {step} of {memory['content'].split(' of ')[1]}"
            )
        elif action == "scrub":
            own_rule(hub, secret := chance.choice(secrets), secret)
            hub.owner("scrub")
        else:
            hub.merge(chance.choice(exports), erase=True)
        exports.append(sealed(hub))
    for _ in range(3):
        for hub, far in permutations(group, 2):
            hub.merge(sealed(far), erase=True)
    assert len({frozenset(hub.export().splitlines()) for hub in group}) == 1
    bodies = [one.body for one in bundle.decode(group[0].export()) if one.slot == "content" and one.body]
    assert {body["content"].split(" of ")[0] for body in bodies} == takes


@pytest.mark.parametrize(
    ("before", "after", "edit", "expected"),
    [
        (
            "a one, a two.",
            "a [REDACTED:x], a [REDACTED:y].",
            "two, alone, one",
            "[REDACTED:y], alone, [REDACTED:x]",
        ),
        ("[REDACTED:k] p.(q", "[REDACTED:k] [REDACTED:x]", "p.(q [REDACTED:k]", "[REDACTED:x] [REDACTED:k]"),
        ({"zebra": [12345]}, {"[REDACTED:x]": ["[REDACTED:y]"]}, "Zebra 12345", "[REDACTED:x] [REDACTED:y]"),
        ("some words", "other [REDACTED:x]", "some words", "some words"),
    ],
)
def test_what_another_machine_removed_is_read_from_its_copy(before, after, edit, expected):
    assert imitation.imitate([(before, after)]).scrub(edit).text == expected


@pytest.mark.parametrize("form", [{"plain": True}, {"passphrase": "correct horse battery"}])
def test_a_rule_does_not_move_an_import_out_of_a_closed_project(hubs, scratch, form):
    one, other = hubs(), hubs()
    folder = repository(scratch / "shop", "https://example.org/falcon/shop")
    one.as_owner(folder).write("A clean note")
    other.grant("cursor", "none", project=str(folder))
    own_rule(other, "falcon|content|owner|subject|[0-9a-f]{32}", "falcon")
    data = base64.b64decode(one.owner("export", **form)["bundle"])
    other.merge(data, passphrase=form.get("passphrase"))
    assert other.agent("cursor").listed(project="all") == []
    assert other.agent("codex", folder).listed() == ["A clean note"]
    assert other.merge(one.export())["status"] == "unchanged"
    assert other.owner("scrub")["status"] == "unchanged"


def test_text_typed_into_a_plain_exports_envelope_is_scrubbed(hubs):
    one, other, secret = hubs(), hubs(), word()
    one.owner.write("A note")
    header, line = one.export().splitlines()
    entry = json.loads(line)
    entry |= {"by": {"agent": secret, "device": secret, secret: secret}, "requires": [secret], secret: secret}
    own_rule(other, "zq[a-z]{15}", word())
    assert other.merge(b"\n".join([header, json.dumps(entry).encode()]))["entries"] == 1
    assert files_holding(other.folder, secret) == []
