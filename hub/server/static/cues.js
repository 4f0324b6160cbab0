// When a memory comes: its triggers, a box to try them, its guard, and its file in the repository.

import { refresh } from "./address.js";
import { call } from "./api.js";
import { done } from "./changes.js";
import { fill, h } from "./dom.js";
import { badge, button, card, dialog, facts, field, hasEnded, notes, problem, select, toast } from "./widgets.js";
import { prose } from "./words.js";

const LOOKED_AT = 200;
const codes = (texts) => texts.length > 0 && h(".byline.cues", texts.map((text) => h("code", text)));
// The last trial, so that it is run again when its memory is redrawn after an edit.
let tried = {};

export async function cuesCard(memory) {
  const cues = await call("cues", { id: memory.id });
  const hasTriggers = cues.files.length + cues.commands.length > 0;
  return card("When it comes",
    (hasTriggers || memory.when) && facts([["When", memory.when], ["Files", codes(cues.files)], ["Commands", codes(cues.commands)]]),
    !hasTriggers && h("p.muted", "No file or command brings it. It can still come in a briefing, with a prompt, or by a search."),
    hasTriggers && cues.derived && h("p.muted", "These were read from its text. Any that you write take their place."),
    !memory.forgotten && h(".actions", button("Edit triggers", () => editCues(memory))),
    (hasTriggers || memory.guard) && (await trial(memory, cues)),
    h("ul.rows.states", guardRow(memory, hasTriggers), shareRow(memory, cues)));
}

function editCues(memory) {
  const first = { when: memory.when ?? "", files: (memory.files ?? []).join("\n"), commands: (memory.commands ?? []).join("\n") };
  const lines = (name, placeholder) => h("textarea", { name, rows: 3, placeholder, spellcheck: "false", value: first[name] });
  const body = [
    field("When", h("input", { name: "when", autocomplete: "off", value: first.when }), "One line on the situation or question. It is searched with the text."),
    field("Files", lines("files", "src/**/*.sql"), "One path, folder or glob a line, from the project’s top."),
    field("Commands", lines("commands", "git push --force"), "One a line: its leading words, and any flags."),
    memory.guard && h("p.note", "Its guard follows the files and commands that you set."),
  ];
  const submit = async (values) => {
    const changes = { clear: [] };
    for (const name of Object.keys(first)) {
      const given = values[name].split(/\r?\n/).map((line) => line.trim()).filter(Boolean);
      if (given.join("\n") === first[name]) continue;
      if (given.length) changes[name] = name === "when" ? given[0] : given;
      else changes.clear.push(name);
    }
    if (Object.keys(changes).length === 1 && !changes.clear.length) return;
    done("Triggers saved.", await call("correct", { id: memory.id, if_version: memory.version, ...changes }));
  };
  dialog("Edit triggers", body, { action: "Save", submit });
}

async function trial(memory, cues) {
  const answer = h(".stack", { role: "status" });
  const input = h("input", { "aria-label": "A path or a command to try", placeholder: "Try a path or a command", autocomplete: "off", spellcheck: "false", "data-focus": "trial", value: tried.id === memory.id ? tried.text : "" });
  async function run() {
    const mine = (tried = { id: memory.id, text: input.value.trim() });
    const shown = mine.text && (await call("why", { file: mine.text, project: cues.project, limit: LOOKED_AT }).then((reply) => verdict(memory, reply), problem));
    if (mine === tried) fill(answer, shown);
  }
  await run();
  const onsubmit = (event) => (event.preventDefault(), run());
  return [h("form.trial", { onsubmit }, input, h("button.button", "Try")), answer];
}

function verdict(memory, reply) {
  const delivery = reply.memories.find((one) => one.id === memory.id)?.delivery;
  const say = (label, tone, ...text) => [h("p", badge(label, tone), " ", text), delivery && notes({ notes: reply.notes?.filter((one) => one.includes("inject")) })];
  if (!delivery && reply.memories[LOOKED_AT - 1]?.delivery) return say("does not come", "amber", `At least ${LOOKED_AT} others come before it.`);
  if (!delivery) return say("no match", "grey", "No trigger brings it for this. Give a path from the project’s top. Only a current memory is tried.");
  const by = ["It matches ", h("code", delivery.matched)];
  if (delivery.trigger === "guard") return say("stopped once", "amber", by, ". The first attempt to run or edit this in a session is denied.");
  return delivery.given ? say("comes", "green", by, ".") : say("crowded out", "amber", by, ", but narrower or newer memories take its place.");
}

const row = (title, state, text, ...actions) =>
  h("li", h(".summary", h(".byline", h("strong", title), state), h(".muted", text)), h(".actions", actions));

function guardRow(memory, hasTriggers) {
  const set = (operation, said) => async () => done(said, await call(operation, { ids: [memory.id] }));
  if (!memory.guard) {
    const text = hasTriggers ? "A guard denies the first attempt in each session, with this memory as the reason." : "A guard needs a file or a command to stop.";
    return row("Guard", badge("off"), text, hasTriggers && !memory.forgotten && button("Guard", set("guard", "Guarded."), { "data-focus": "guard" }));
  }
  const isIdle = memory.forgotten || memory.expired || memory.permanence === "archived" || hasEnded(memory);
  const text = isIdle ? "It stops nothing until the memory is restored." : "It stops these once in each session. A second attempt goes through.";
  return row("Guard", isIdle ? badge("idle") : badge("on", "amber"), [text, codes([...memory.guard.commands, ...memory.guard.files])],
    button("Lift the guard", set("unguard", "The guard is lifted."), { "data-focus": "guard" }));
}

function shareRow(memory, cues) {
  const verb = `\`hub ${cues.shared ? "unshare" : "share"} ${memory.id.slice(0, 8)}\``;
  const can = cues.folders.length > 0, mayShare = can && !memory.private && !memory.forgotten;
  const act = (label, shared) => button(label, () => share(memory, cues, label, shared));
  if (cues.shared) {
    const text = [h("code", cues.shared), cues.outdated && " is older than this memory.", !can && prose(` To take it out, run ${verb} in the repository.`)];
    return row("Share", cues.outdated ? badge("changed since", "amber") : badge("shared", "green"), text, mayShare && cues.outdated && act("Share again", true), can && act("Unshare", false));
  }
  if (memory.channel === "git") return row("Share", badge("from the repository", "green"), "It came from a file that the team shares.");
  let text = "Sharing writes it to a file in the repository, for you to commit.";
  if (!can) text = prose(`The hub knows no git repository of its project on this machine. Run ${verb} in one.`);
  if (cues.project === "global") text = "A global memory belongs to no repository.";
  if (memory.private) text = "A private memory cannot be shared.";
  return row("Share", badge("not shared"), text, mayShare && act("Share", true));
}

function share(memory, cues, action, shared) {
  const body = [
    h("p", prose(shared ? "This writes a file to `.hub/memory/`, on whichever branch is checked out there. Nothing is committed." : "This deletes its file. You keep the memory, and it ends for those who pull your commit.")),
    field("Working copy", select(cues.folders.map((one) => [one, one]), "", { name: "folder" })),
  ];
  const submit = async ({ folder }) => {
    const reply = await call("cues.share", { id: memory.id, folder, shared });
    toast(reply.files.length ? `${shared ? "Wrote" : "Deleted"} ${reply.files.join(", ")}. Commit that when you are ready.` : "It is no longer shared. That working copy had no file of it.", { notes: reply.notes });
    refresh();
  };
  dialog(`${action} this memory?`, body, { action, submit });
}
