import { go, to } from "../address.js";
import { call } from "../api.js";
import { h, icon } from "../dom.js";
import { edit } from "../editor.js";
import { listing } from "../listing.js";
import { button, empty, extended, filter, heading, who } from "../widgets.js";
import welcome from "./welcome.js";

export function viewingAs(query) {
  const way = query.auth === "token" ? ", with its token" : "";
  const text = h("span", "You see what ", who(query.as), ` may read${way}. Nothing can be changed here, and it is not logged as that agent’s read.`);
  return query.as && h("p.note.blue.spread", text, h("a", { href: to("memories") }, "Back to your own view"));
}

export default async function memories(query, signal) {
  const known = call("overview");
  const nothing = query.as
    ? empty("agents", "This agent sees nothing", "Its rules are on the Agents page.")
    : empty("memories", "No current memories", "What was archived or forgotten is in the archive.");
  const actions = ["confirm", "flag", "pin", "unpin", "archive", "forget", "erase"];
  const list = await listing(query, signal, known, { actions, nothing });
  if (list.contains(nothing) && !(await known).memories) return welcome(query, signal);
  const viewer = filter("View as", [["", "View as you"]], query.as, (name) => go("memories", { ...query, as: name, auth: "", page: "" }));
  return [
    heading("Memories", "What your agents know, and who told them.",
      extended(viewer, known.then(({ agents }) => agents.map((name) => [name, `View as ${name}`]))),
      !query.as && button([icon("plus"), "Add memory"], () => edit(null, { project: query.project }), { kind: "primary" })),
    viewingAs(query),
    list,
  ];
}
