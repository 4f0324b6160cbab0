// What the owner does to memories, from any page.

import { go, refresh } from "./address.js";
import { call } from "./api.js";
import { h } from "./dom.js";
import { dialog, field, select, toast } from "./widgets.js";
import { capital, clip, count } from "./words.js";

/** Says what happened, offers the undo if there is one, and draws the page again. */
export function done(text, reply, batch = reply.undo) {
  const undo = async () => {
    const undone = await call("revert", { undo: batch });
    const kept = undone.kept.length ? [`${count(undone.kept.length)} had changed since, and stayed so.`] : [];
    toast(undone.changes.length ? "Undone." : "There was nothing left to undo.", { notes: kept });
    refresh();
  };
  toast(text, { notes: reply.notes, undo: batch && undo });
  refresh();
}

export async function act(action, ids, reason) {
  const reply = await call("bulk", { action, ids, reason });
  done(reply.undo ? `${capital(reply.status)}: ${count(ids.length)}.` : `Already ${reply.status}.`, reply);
}

export function flag(ids) {
  const body = field("What is wrong?", h("input", { name: "reason", autocomplete: "off" }), "Optional. It is kept in the history.");
  dialog("Flag as a mistake", body, { action: "Flag", submit: ({ reason }) => act("flag", ids, reason) });
}

export async function erase(ids, afterwards = refresh) {
  const { memories } = await call("erase", { ids, dry_run: true });
  const body = [
    h("p", "The text and its whole history leave this hub, the backups that it made and the machines that sync with it. This cannot be undone."),
    quotes(memories),
  ];
  const submit = async () => {
    const reply = await call("erase", { ids });
    toast(reply.status === "pending" ? "The erasure is pending." : `Erased: ${count(reply.ids.length)}.`, reply);
    afterwards();
  };
  dialog(`Erase ${count(memories.length)} for good?`, body, { action: "Erase", danger: true, submit });
}

export function quotes(memories, total = memories.length) {
  const shown = memories.slice(0, 5).map((one) => h("li.text", clip(one.content, 140)));
  return h("ul.quotes", shown, total > 5 && h("li.muted", `and ${count(total - 5, "other")}`));
}

/** The form for a new memory, or for the correction of `memory`. */
export async function edit(memory, defaults = {}) {
  const known = await call("overview");
  const old = memory ?? { type: "fact", domain: "general", tags: [], ...defaults };
  const input = (name, value, more) => h("input", { name, value, autocomplete: "off", ...more });
  const projects = known.projects.map((one) => [one.key, one.name]);
  const home = known.projects.find((one) => [one.name, one.key].includes(old.project ?? "global"))?.key ?? old.project;
  const body = [
    field("Memory", h("textarea", { name: "content", rows: 4, required: true, value: old.content })),
    field("Detail", h("textarea", { name: "detail", rows: 2, value: old.detail })),
    h(".pair",
      field("Type", select(known.types, old.type, { name: "type" })),
      field("Project", select(projects, home, { name: "project" })),
      field("Domain", input("domain", old.domain, { list: "domains" })),
      field("About", input("entity", old.entity, { placeholder: "A person or thing" }))),
    h("datalist", { id: "domains" }, known.domains.map((name) => h("option", name))),
    field("Tags", input("tags", old.tags.join(", "), { placeholder: "Separated by commas" })),
    h("label.check", h("input", { type: "checkbox", name: "private", checked: old.private }), "Private: only its author and you can read it"),
  ];
  const add = async (values) => {
    const reply = await call("remember", { ...values, private: "private" in values });
    toast(reply.status === "created" ? "Saved." : "The hub knew that already.", reply);
    go("memory", { id: reply.id });
  };
  // Only what was edited is sent, so that another writer's change to another field stays.
  const correct = async (values) => {
    const edited = Object.entries({ private: "", ...values }).filter(([name, value]) => value !== (shown[name] ?? ""));
    if (!edited.length) return;
    const changes = Object.fromEntries(edited.filter(([, value]) => value.trim()));
    const emptied = edited.filter(([, value]) => !value.trim()).map(([name]) => name);
    if (emptied.includes("private")) changes.private = false;
    if (emptied.includes("domain")) changes.domain = "general";
    const clear = emptied.filter((name) => ["detail", "entity", "tags"].includes(name));
    const reply = await call("correct", { id: memory.id, ...changes, clear });
    done(`${capital(reply.status)}.`, reply);
  };
  const opened = dialog(memory ? "Correct this memory" : "Add a memory", body, { action: "Save", submit: memory ? correct : add });
  const shown = Object.fromEntries(new FormData(opened.firstChild));
}
