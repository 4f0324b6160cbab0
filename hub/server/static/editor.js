// The form for a new memory, or for a correction.

import { go } from "./address.js";
import { Failure, call } from "./api.js";
import { done } from "./changes.js";
import { difference } from "./diff.js";
import { fill, h } from "./dom.js";
import { button, dialog, field, select, toast, who } from "./widgets.js";
import { capital } from "./words.js";

// What was typed into a form that closed unsaved, by the memory's id, with the memory as it then was.
const drafts = new Map();

/** The form for a new memory, or for the correction of `memory`, which must come from `get`. */
export async function edit(memory, defaults = {}) {
  const known = await call("overview");
  const slot = memory?.id ?? JSON.stringify(defaults), draft = drafts.get(slot);
  let base = draft?.base ?? memory;
  const first = fieldsOf(base ?? { type: "fact", domain: "general", tags: [], ...defaults }, known);
  const overtaken = h("");
  const discard = () => {
    forget();
    opened.close();
    opened.remove();
    return edit(memory, defaults);
  };
  const body = [
    draft && h("p.note.blue.spread", "This is the draft that you left.", button("Discard it", discard)),
    controls(draft?.values ?? first, known),
    overtaken,
  ];
  const sent = (values) => ({ ...values, project: known.projects.find((one) => one.name === values.project)?.key ?? values.project });
  const add = async (values) => {
    const reply = await call("remember", { ...sent(values), project: sent(values).project.trim() || "global", private: "private" in values });
    toast(reply.status === "created" ? "Saved." : "The hub knew that already.", reply);
    go("memory", { id: reply.id });
  };
  // Only what was edited is sent, so that another writer's change to another field stays.
  const edited = (values) => Object.keys(first).filter((name) => (values[name] ?? "") !== first[name]);
  const correct = async (values) => {
    const names = edited(values), given = sent(values);
    if (!names.length) return;
    const emptied = names.filter((name) => !given[name]?.trim());
    const changes = Object.fromEntries(names.map((name) => [name, emptied.includes(name) ? EMPTY[name] : given[name]]));
    const clear = emptied.filter((name) => ["detail", "entity", "tags"].includes(name));
    const reply = await call("correct", { id: base.id, if_version: base.version, ...changes, clear }).catch(showNewer);
    done(`${capital(reply.status)}.`, reply);
  };
  async function showNewer(error) {
    if (error.code !== "outdated") throw error;
    [base] = (await call("get", { ids: [base.id] })).memories;
    const now = fieldsOf(base, known);
    const moved = Object.keys(first).filter((name) => now[name] !== first[name]);
    fill(overtaken, h(".version",
      h(".byline", h("strong", "Meanwhile, by ", who(base.edited_by ?? base.agent))),
      moved.map((name) => [name !== "content" && h("small.muted", name), difference(first[name], now[name])]),
      base.conflicts?.map((rival) => h("p.text", rival.content))));
    throw new Failure({ code: error.code, message: "This memory changed after you opened it.", hint: "Nothing was saved. Save again to put your edits over that." });
  }
  const submit = async (values) => {
    await (memory ? correct : add)(values);
    forget();
  };
  const opened = dialog(memory ? "Correct this memory" : "Add a memory", body, { action: "Save", submit });
  const forget = () => drafts.delete(slot);
  // The draft keeps the version that it began from, so that a newer one is still pointed out.
  const began = base;
  opened.addEventListener("input", () => drafts.set(slot, { base: began, values: Object.fromEntries(new FormData(opened.firstChild)) }));
  opened.querySelector("textarea").focus();
}

const EMPTY = { private: false, domain: "general", project: "global" };

/** A memory as the form's fields hold it. */
function fieldsOf(memory, known) {
  // Global is left empty, since a browser offers only the choices that match what a field holds.
  const project = known.projects.find((one) => [one.name, one.key].includes(memory.project))?.name ?? memory.project;
  const { content = "", detail = "", type, domain, entity = "" } = memory;
  return { content, detail, type, project: project ?? "", domain, entity, tags: memory.tags.join(", "), private: memory.private ? "on" : "" };
}

function controls(values, known) {
  const input = (name, more) => h("input", { name, value: values[name], autocomplete: "off", ...more });
  const projects = known.projects.map((one) => one.name);
  const isNew = h("span");
  const oninput = ({ target: { value } }) =>
    fill(isNew, value.trim() && value !== values.project && !projects.includes(value) && "No project has this name yet.");
  return [
    field("Memory", h("textarea", { name: "content", rows: 4, required: true, value: values.content })),
    field("Detail", h("textarea", { name: "detail", rows: 2, value: values.detail })),
    h(".pair",
      field("Type", select(known.types, values.type, { name: "type" })),
      field("Project", input("project", { list: "projects", placeholder: "global", oninput }), isNew),
      field("Domain", input("domain", { list: "domains" })),
      field("About", input("entity", { placeholder: "A person or thing" }))),
    h("datalist", { id: "projects" }, projects.map((name) => h("option", name))),
    h("datalist", { id: "domains" }, known.domains.map((name) => h("option", name))),
    field("Tags", input("tags", { placeholder: "Separated by commas" })),
    h("label.check", h("input", { type: "checkbox", name: "private", checked: Boolean(values.private) }), "Private: only its author and you can read it"),
  ];
}
