"""Random histories in which the features meet: rights, hooks, revert, scrub, erase, exclusion and sync.

Each text and each act carries a word of its own. `Model` says who may read a word, and which machine may
publish it, from what the steps asked for. After each step the words are looked for in all that the owner and
the agents are shown, and in what left the machine.
"""

import base64
import functools
import json
import os
import random
import re
import sys
from dataclasses import dataclass, field
from typing import NamedTuple

from hub.errors import NotFound, Refused
from hub.model import Caller
from hub.operations.oversight import backups
from hub.operations.sessions import distilling
from hub.policy import OWNER_RIGHTS
from hub.store.selection import Selection
from hub.sync import bundle
from tests.support import histories
from tests.support.inside import Session
from tests.support.machine import repository

AGENTS = ("codex", "cursor")
PROJECTS = ("shop", "falcon")
DOMAINS = ("general", "health")
LEVELS = ("none", "read-only", "propose", "read-write")
# What a scrub rule may be added for. The last two are also a project's name and a field of the replies.
SECRETS = ("zebrafish", "okapi")
RULES = (*SECRETS, *SECRETS, "falcon", "confidence")
ENTITY = "the plan"
STEPS = {
    "write": 5,
    "correct": 6,
    "relabel": 2,
    "forget": 2,
    "restore": 1,
    "summarise": 1,
    "permit": 3,
    "propose": 1,
    "accept": 1,
    "say": 3,
    "save_said": 2,
    "stop": 3,
    "revert": 1.5,
    "scrub": 3,
    "add_rule": 0.5,
    "erase": 1,
    "exclude": 1.5,
    "include": 0.5,
    "export": 1,
    "import_": 2,
    "sync": 10,
    "restart": 1,
}
# A step that would find nothing to work on comes after one that gives it something.
NEEDS = {"restore": "forget", "accept": "propose", "save_said": "say", "stop": "say", "include": "exclude"}
SEARCHES = (
    ("list", {"project": "all", "limit": 100}),
    ("search", {"project": "all", "query": "plan service", "limit": 50}),
    ("context", {}),
    ("hook", {"kind": "start"}),
)
_WORD = re.compile(r"zq[a-z]+\d+x")


class Broken(AssertionError):
    def __init__(self, promise, detail):
        super().__init__(f"{promise}: {detail}")
        self.promise = promise


def require(promise, offenders, where=""):
    if offenders:
        raise Broken(promise, f"{', '.join(sorted(offenders))} {where}")


def words_in(value):
    return set(_WORD.findall(json.dumps(value).lower()))


class Step(NamedTuple):
    """Its number names its words and seeds its choices, so it does the same when others are left out."""

    number: int
    machine: int
    name: str


END = Step(sys.maxsize, 0, "end")


def plan(seed, length):
    """Each seed favours some features and lacks others, so that rare pairs come up in short histories."""
    chance = random.Random(seed)
    weights = [
        weight * (1 if name in ("write", "sync") else chance.choice([0, 1, 1, 3]))
        for name, weight in STEPS.items()
    ]
    machines = chance.choice([2, 2, 3])
    steps = [(0, "write"), (0, "write"), *((machine, "sync") for machine in range(machines))]
    machine = 0
    for name in chance.choices(list(STEPS), weights, k=length):
        machine = chance.randrange(machines) if chance.random() < 0.5 else machine
        if name in NEEDS and steps.count((machine, NEEDS[name])) <= steps.count((machine, name)):
            steps.append((machine, NEEDS[name]))
        steps.append((machine, name))
    return [Step(number, *step) for number, step in enumerate(steps)]


# What should be so, worked out without the hub's code


class Label(NamedTuple):
    project: str
    domain: str = DOMAINS[0]
    private: bool = False


@dataclass
class Act:
    """A revision, or else a forget or a restore. Its word is in its tag or its reason."""

    word: str
    agent: str
    # The word of the memory's first revision, and that revision's agent.
    note: str
    creator: str
    label: Label | None = None
    # The word in a revision's text.
    text: str | None = None
    forgets: bool = False
    # The acts that the memory had on the machine where this one was made.
    saw: set = field(default_factory=set)
    # After a revert, the model no longer knows which of the memory's acts stand.
    is_certain: bool = True


@dataclass
class Prompt:
    word: str
    agent: str
    project: str
    sentence: str
    session: str
    # The act by which its agent saved the same sentence.
    save: str | None = None


@dataclass
class Machine:
    rules: dict = field(default_factory=dict)
    scrubbed: set = field(default_factory=set)
    excluded: set = field(default_factory=set)
    reverted: set = field(default_factory=set)
    prompts: list = field(default_factory=list)
    # What the owner was last shown: each memory by its id, with its acts, and every word.
    memories: dict = field(default_factory=dict)
    acts: dict = field(default_factory=dict)
    words: set = field(default_factory=set)
    ever: set = field(default_factory=set)

    def level(self, agent, label):
        """The rule that names most wins, and the weaker level wins a tie."""
        covering = [
            (-(who != "*") - bool(project) - bool(domain), LEVELS.index(level))
            for (who, project, domain), level in self.rules.items()
            if who in (agent, "*") and project in (None, label.project) and domain in (None, label.domain)
        ]
        return LEVELS[min(covering)[1]] if covering else "read-write"


class Model:
    def __init__(self):
        self.acts, self.prompts = {}, {}
        # A summary's word, and the words of the texts that it was drawn from.
        self.summaries = {}
        self.erased = set()

    def acts_in(self, memory):
        """A distilled revision has no tag, and goes by the word of its prompt."""
        marks = (one.get("tags") or one.get("note") or one.get("content") for one in memory["history"])
        return [self.acts[word] for word in sorted(words_in(list(marks))) if word in self.acts]

    def heads(self, acts):
        seen = {word for act in acts for word in act.saw}
        return [act for act in acts if act.is_certain and act.word not in seen]

    def is_open(self, machine, agent, act):
        is_theirs = not act.label.private or act.creator == agent
        return is_theirs and machine.level(agent, act.label) != "none"

    def readable(self, machine, agent):
        found = set()
        for acts in machine.acts.values():
            heads = self.heads(acts)
            if (
                any(act.forgets for act in heads)
                or any(act.label and not self.is_open(machine, agent, act) for act in heads)
                or all(act.word in machine.reverted for act in acts)
            ):
                continue
            revisions = [act for act in acts if act.label and self.is_open(machine, agent, act)]
            # What was distilled follows its source, until a correction chooses its readers.
            if any(act.word not in self.prompts for act in revisions):
                found |= {word for act in revisions for word in (act.word, act.text)}
            found |= {act.word for act in acts if revisions and not act.label}
        found |= {word for word, prompt in self.prompts.items() if self.may_hear(machine, agent, prompt)}
        return found | {word for word, sources in self.summaries.items() if sources <= found}

    def may_hear(self, machine, agent, prompt):
        """In a draft, a distilled memory or evidence. These follow what the agent saved of it."""
        if machine.level(agent, Label(prompt.project)) == "none":
            return False
        if agent == prompt.agent:
            return True
        saved = (acts for acts in machine.acts.values() if prompt.save in [act.word for act in acts])
        heads = [act for acts in saved for act in self.heads(acts) if act.text == prompt.word]
        return prompt.word not in machine.reverted and all(self.is_open(machine, agent, act) for act in heads)

    def of_projects(self, machine, projects):
        """All words of each memory that has ever been in one of them, and of what was drawn from those."""
        found = {prompt.word for prompt in machine.prompts if prompt.project in projects}
        for id, acts in machine.acts.items():
            if any(act.label and act.label.project in projects for act in acts):
                found |= words_in(machine.memories[id])
        return found | {word for word, sources in self.summaries.items() if sources & found}

    def may_be_gone(self):
        return {
            word for act in self.acts.values() if act.note in self.erased for word in (act.word, act.text)
        }

    def must_be_gone(self):
        """A prompt may also be in other memories, and among the events of another machine."""
        return self.may_be_gone() - {None} - self.prompts.keys()


@functools.cache
def _checkout(root, project):
    return str(repository(root / "code" / project, f"https://example.com/acme/{project}.git"))


class Mixed(histories.History):
    def __init__(self, seed, replicas, key, reads_from=0):
        """Agents read nothing before the step whose number is `reads_from`."""
        super().__init__(seed, replicas, key)
        self.seed, self.model, self.reads_from = seed, Model(), reads_from
        self.machines = {replica: Machine() for replica in replicas}
        self.published = set()
        self.folders = {project: _checkout(replicas[0].data.parents[2], project) for project in PROJECTS}

    @property
    def machine(self):
        return self.machines[self.here]

    def play(self, steps):
        try:
            for self.step in steps:
                self.take_step()
            self.step = END
            self.log.append("\n  then all include every project and sync")
            self.check_end()
        except Exception as error:
            error.step = self.step
            raise

    def take_step(self):
        self.here = self.replicas[self.step.machine]
        self.chance = random.Random(f"{self.seed} {self.step.number}")
        self.log.append(f"\n  {self.here.name}: {self.step.name.rstrip('_')}")
        # The world puts the real one back.
        os.urandom = random.Random(f"ids {self.seed} {self.step.number}").randbytes
        done = self.facts.total()
        try:
            getattr(self, self.step.name)()
        except (NotFound, Refused):
            self.log[-1] += " (refused)"
            self.facts["refused"] += 1
        # Else the step found nothing to work on.
        if self.facts.total() > done:
            self.check_step()

    # Choices

    def tell(self, *details):
        self.log[-1] += "".join(f" {one}" for one in details)
        self.facts[self.step.name.rstrip("_")] += 1

    def word(self, kind):
        return f"zq{kind}{self.step.number}x"

    def choose(self, items, name=str):
        """The same item, whichever others there are."""
        salt = self.chance.random()
        return min(items, key=lambda item: random.Random(f"{salt} {name(item)}").random(), default=None)

    def memory(self, forgotten=False):
        machine = self.machine
        ids = [id for id, one in machine.memories.items() if bool(one.get("forgotten")) == forgotten]
        return self.choose(filter(machine.acts.get, ids), lambda id: machine.acts[id][0].note)

    def label(self, like=None):
        chance = self.chance
        fresh = Label(chance.choice(PROJECTS), DOMAINS[chance.random() < 0.25], chance.random() < 0.25)
        return Label(
            *(new if chance.random() < 0.3 else old for new, old in zip(fresh, like or fresh, strict=True))
        )

    def someone(self):
        return self.chance.choice(("owner", *AGENTS))

    def session(self, agent, project, session=""):
        channel, auth = ("cli", "owner") if agent == "owner" else ("stdio", "launch")
        return Session(self.here.hub, Caller(agent, channel, auth, self.folders[project], session=session))

    def sentence(self, word):
        secret = self.chance.choice(("", *SECRETS))
        return f"The plan is {word} {secret}".strip()

    # What agents and the owner do

    def write(self):
        agent, label, text = self.someone(), self.label(), self.word("text")
        self.save(agent, label, text, self.sentence(text))

    def save(self, agent, label, text, content):
        word = self.word("act")
        self.tell(f"by {agent}: {content!r} {word}", *label)
        reply = self.session(agent, label.project)(
            "remember",
            content=content,
            tags=[word],
            entity=ENTITY,
            domain=label.domain,
            private=label.private,
        )
        act = Act(word, agent, word, agent, label, text)
        if before := self.machine.acts.get(reply["id"]):
            act.note, act.creator, act.saw = before[0].note, before[0].creator, {one.word for one in before}
        self.acknowledge(act, reply)

    def correct(self):
        if id := self.memory():
            text = self.word("text")
            self.revise(id, text, content=self.sentence(text))

    def relabel(self):
        """The text stays, and its readers change."""
        id = self.memory()
        if id and len(texts := words_in(self.machine.memories[id]["content"])) == 1:
            self.revise(id, *texts)

    def revise(self, id, text, agent=None, **changes):
        agent, word, shown = agent or self.someone(), self.word("act"), self.machine.memories[id]
        was = Label(self.project_of(id), shown["domain"], bool(shown.get("private")))
        label = self.label(was if changes else was._replace(private=not was.private))
        self.tell(self.name(id), f"by {agent}: {changes.get('content')!r} {word}", *label)
        changes |= {"domain": label.domain, "private": label.private, "project": self.folders[label.project]}
        reply = self.session(agent, label.project)("correct", id=id, tags=[word], **changes)
        self.acknowledge(self.follow(id, agent, label=label, text=text), reply)

    def forget(self):
        self.change_state("forget", self.memory())

    def restore(self):
        self.change_state("restore", self.memory(forgotten=True))

    def change_state(self, operation, id):
        if id:
            agent = self.someone()
            act = self.follow(id, agent, forgets=operation == "forget")
            self.tell(self.name(id), f"by {agent}: {act.word}")
            self.acknowledge(act, self.session(agent, PROJECTS[0])(operation, ids=[id], reason=act.word))

    def name(self, id):
        return self.machine.acts[id][0].note

    def project_of(self, id):
        return next(act.label.project for act in self.machine.acts[id][::-1] if act.label)

    def follow(self, id, agent, **more):
        before = self.machine.acts[id]
        saw = {one.word for one in before if bool(one.label) == ("label" in more)}
        return Act(self.word("act"), agent, before[0].note, before[0].creator, saw=saw, **more)

    def acknowledge(self, act, reply):
        self.log[-1] += f" ({reply['status']})"
        self.model.acts[act.word] = act
        self.machine.words |= {act.word, act.text} - {None}

    def summarise(self):
        agent, project, word = self.someone(), self.chance.choice(PROJECTS), self.word("summary")
        self.tell(f"by {agent}: {word}", project)
        session = self.session(agent, project)
        sources = words_in([one["content"] for one in session("list", entity=ENTITY, limit=100)["memories"]])
        self.model.summaries[word] = sources
        session("briefing.save", entity=ENTITY, summary=f"In short, {word}")

    def permit(self):
        agent = self.chance.choice((*AGENTS, *AGENTS, "*"))
        project, domain = self.chance.choice((None, *PROJECTS)), self.chance.choice((None, None, *DOMAINS))
        level = self.chance.choice(LEVELS + ("none",) * 3 if project or domain else LEVELS[1:])
        self.set_level(agent, level, project, domain)

    def set_level(self, agent, level, project, domain):
        self.tell(agent, level, project, domain)
        where = {"project": self.folders.get(project), "domain": domain}
        self.here.owner("permissions.set", agent=agent, level=level, **where)
        self.machine.rules[agent, project, domain] = level

    def propose(self):
        if id := self.memory():
            agent, text = self.chance.choice(AGENTS), self.word("text")
            self.set_level(agent, "propose", self.project_of(id), None)
            self.revise(id, text, agent, content=self.sentence(text))

    def accept(self):
        if self.here.owner("review.accept", all=True)["ids"]:
            self.tell("all")

    def say(self):
        """The user states a rule, and the agent starts work."""
        agent, project, word = self.chance.choice(AGENTS), self.chance.choice(PROJECTS), self.word("said")
        verb, secret = self.chance.choice(["deploy", "rename", "edit"]), self.chance.choice(("old", *SECRETS))
        sentence = f"From now on never {verb} the {secret} {word} service."
        prompt = Prompt(word, agent, project, sentence, f"session{self.step.number}")
        self.tell(f"to {agent}: {sentence!r}", project)
        self.model.prompts[word] = prompt
        self.model.acts[word] = Act(word, agent, word, agent, Label(project), word)
        self.machine.prompts.append(prompt)
        session = self.session(agent, project, prompt.session)
        session("hook", kind="prompt", text=sentence, wait=0)
        session("hook", kind="shell", command="make", failed=False, wait=0)

    def save_said(self):
        if prompt := self.choose([one for one in self.machine.prompts if not one.save], lambda one: one.word):
            label = Label(prompt.project, self.chance.choice(DOMAINS), self.chance.random() < 0.5)
            self.save(prompt.agent, label, prompt.word, prompt.sentence)
            prompt.save = self.word("act")

    def stop(self):
        if prompt := self.choose(self.machine.prompts, lambda one: one.word):
            self.tell("and distil", prompt.word)
            self.session(prompt.agent, prompt.project, prompt.session)("hook", kind="stop", wait=0)
            self.finish_distilling()

    def finish_distilling(self):
        assert distilling.wait(self.here.hub, 60)
        assert self.here.owner("distil.status")["problem"] is None

    def revert(self):
        agent, machine = self.chance.choice(AGENTS), self.machine
        self.tell(agent)
        self.here.owner("revert", agent=agent)
        machine.reverted |= {prompt.word for prompt in machine.prompts if prompt.agent == agent}
        for acts in machine.acts.values():
            if theirs := {act.word for act in acts if act.agent == agent}:
                machine.reverted |= theirs
                for act in acts:
                    act.is_certain = False

    def add_rule(self):
        word = self.chance.choice(RULES)
        self.tell(f"[{word}]")
        (self.here.data / "scrub").mkdir(exist_ok=True)
        rule = f'[[rule]]\nkind = "own_{RULES.index(word)}"\npattern = "{word}"\nmatch = ["{word}"]\n'
        (self.here.data / "scrub" / f"{word}.toml").write_text(rule)
        self.machine.scrubbed |= {word} & set(SECRETS)

    def scrub(self):
        self.add_rule()
        self.facts["scrubbed"] += len(self.here.owner("scrub")["findings"])
        files = [path.name for path in self.here.holding(self.machine.scrubbed) if path.suffix != ".toml"]
        require("scrubbed text stays", files)

    def erase(self):
        if id := self.memory(forgotten=self.chance.random() < 0.2):
            self.tell(note := self.name(id))
            ids = [one for one, acts in self.machine.acts.items() if acts and acts[0].note == note]
            self.model.erased |= {act.note for one in ids for act in self.machine.acts[one]}
            gone = words_in([self.machine.memories[one] for one in ids]) & self.model.must_be_gone()
            self.here.owner("erase", ids=ids)
            require("erased text stays", {word for word in gone if self.here.holding([word])})

    def exclude(self):
        self.tell(project := self.chance.choice(PROJECTS))
        self.here.owner("sync.exclude", project=self.folders[project])
        self.machine.excluded.add(project)

    def include(self):
        if project := self.choose(self.machine.excluded):
            self.tell(project)
            self.here.owner("sync.include", project=self.folders[project])
            self.machine.excluded.remove(project)

    def export(self):
        project, plain = self.chance.choice((None, *PROJECTS)), self.chance.random() < 0.5
        self.tell(f"from {self.here.name}", project or "all", "plain" if plain else "sealed")
        reply = self.here.owner("export", project=self.folders.get(project), plain=plain, sync_key=not plain)
        self.exports.append(reply["bundle"])
        if project:
            data = base64.b64decode(reply["bundle"])
            entries = bundle.decode(data) if plain else self.readable({"": data})
            others = self.model.of_projects(self.machine, set(PROJECTS) - {project})
            others -= self.model.prompts.keys()
            require("an export holds another project", words_in([one.body for one in entries]) & others)

    def import_(self):
        """An earlier export, or one that another machine makes now."""
        if not self.exports or self.chance.random() < 0.5:
            here, self.here = (
                self.here,
                self.chance.choice([one for one in self.replicas[:2] if one is not self.here]),
            )
            self.export()
            self.here, number = here, len(self.exports) - 1
        else:
            number = self.chance.randrange(len(self.exports))
        self.tell(f"export {number + 1}")
        self.here.owner("import", bundle=self.exports[number], erase=True)

    def sync(self):
        super().sync()
        self.tell()

    def round(self):
        before = histories.files_in(self.here.folder)
        moved = super().round()
        written = {
            name: data for name, data in histories.files_in(self.here.folder).items() if name not in before
        }
        # What is in the folder already is written again when files are joined.
        news = words_in([entry.body for entry in self.readable(written)]) - self.published
        self.published |= news
        if news and self.machine.excluded:
            self.look()
            require("excluded text left", news & self.model.of_projects(self.machine, self.machine.excluded))
        return moved

    def restart(self):
        self.tell()
        self.here.close()
        self.here.open()
        distilling.resume(self.here.hub)
        self.finish_distilling()

    # The promises

    def check_step(self, searches=1):
        """A step changes one machine."""
        self.look()
        for agent in AGENTS if self.step.number >= self.reads_from else ():
            readable = self.model.readable(self.machine, agent)
            hidden = {*self.machine.ever, *self.model.prompts, *self.model.summaries} - readable
            if not hidden and not self.machine.scrubbed:
                continue
            shown = self.shown_to(agent, hidden, searches)
            words = words_in(shown)
            self.facts.update({"words read": len(words), "words hidden": len(hidden)})
            for word in sorted(words - readable):
                ways = [way for way, replies in shown.items() if word in words_in(replies)]
                require("an agent reads what it may not", [word], f"by {agent}, in {', '.join(ways)}")
            secrets = [secret for secret in self.machine.scrubbed if secret in json.dumps(shown)]
            require("an agent reads scrubbed text", secrets)

    def look(self):
        """What a machine has once shown its owner, it keeps."""
        machine, owner = self.machine, self.here.owner
        ids = [
            one.id for one in self.here.hub.store.memories.page(Selection(OWNER_RIGHTS, "any"), limit=1000)
        ]
        found = owner("get", ids=ids, history=True)["memories"] if ids else []
        machine.memories = {one["id"]: one for one in found}
        machine.acts = {one["id"]: self.model.acts_in(one) for one in found}
        waiting = owner("review.list")["proposals"]
        words = words_in([found, waiting]) - self.model.summaries.keys()
        require("text is lost", machine.words - words - self.model.may_be_gone(), f"on {self.here.name}")
        machine.words = words
        machine.ever |= words
        for id, one in machine.memories.items():
            heads = self.model.heads(machine.acts[id])
            current = words_in([one["content"], one.get("conflicts")])
            require("a correction is not shown", {act.text for act in heads if act.label} - current)

    def shown_to(self, agent, hidden, searches):
        """Reads are most of the cost, so it asks where a hidden word is, and searches in a few ways."""
        shown = {}

        def ask(project, operation, /, **arguments):
            try:
                reply = self.session(agent, project, f"reader{len(self.log)}")(operation, **arguments)
            except (NotFound, Refused) as error:
                reply = str(error)
            shown.setdefault(operation, []).append(reply)

        if ids := [id for id, one in self.machine.memories.items() if words_in(one) & hidden]:
            ask(self.chance.choice(PROJECTS), "get", ids=ids, history=True)
        for project in sorted({one.project for one in self.machine.prompts if one.word in hidden}):
            ask(project, "checkpoint")
        for project in PROJECTS if hidden & self.model.summaries.keys() else ():
            ask(project, "briefing", entity=ENTITY)
        for operation, arguments in self.chance.sample(SEARCHES, searches):
            ask(self.chance.choice(PROJECTS), operation, **arguments)
        return shown

    def check_end(self):
        for _ in self.each_in_turn():
            for project in sorted(self.machine.excluded):
                self.here.owner("sync.include", project=self.folders[project])
            self.machine.excluded.clear()
        self.settle()
        gone, stored = self.model.must_be_gone(), {}
        for replica in self.each_in_turn():
            self.check_step(len(SEARCHES))
            stored[replica.name] = words_in(list(self.machine.memories.values()))
            self.here.hub.store.purge()
            backups.keep_up(self.here.hub)
            if self.here.holding(gone):
                require(
                    "erased text stays",
                    filter(lambda one: self.here.holding([one]), gone),
                    f"on {replica.name}",
                )
        for name, words in stored.items():
            require("text does not arrive", set().union(*stored.values()) - words, f"on {name}")


def run(world, seed, steps, reads_from=0):
    return world.run(seed, steps, functools.partial(Mixed, reads_from=reads_from))


def promise_of(error):
    return getattr(error, "promise", type(error).__name__)


def shrunk(world, seed, steps, error):
    """The failure again, with every step left out that it does not need."""
    steps = [step for step in steps if step.number <= error.step.number]
    for size in (8, 3, 1):
        for end in range(len(steps), 0, -size):
            fewer = steps[: max(0, end - size)] + steps[end:]
            if error.step != END and error.step not in fewer:
                continue
            try:
                run(world, seed, fewer, error.step.number)
            except Exception as again:  # noqa: BLE001  Any other failure is passed over.
                if promise_of(again) == promise_of(error):
                    steps, error = fewer, again
    return error
