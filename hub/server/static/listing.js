// Memories to search, filter, page through and act on together. Memories and Archive are both this.

import { note, visit } from "./address.js";
import { read } from "./api.js";
import { act, done, erase, flag, previewing, quotes } from "./changes.js";
import { fill, h, icon, keepingFocus } from "./dom.js";
import { watch } from "./live.js";
import { button, dialog, empty, extended, filter, key, notes, problem, summary } from "./widgets.js";
import { capital, count, number } from "./words.js";

const PAGE = 25;
const PAUSE = 120;
const FILTERS = ["project", "type", "domain", "agent", "since", "tags", "entity"];
const STATES = { "": {}, pinned: { permanence: "canonical" }, all: { include_inactive: true } };

/** `known` is a promise of the overview. `fixed` holds arguments that the owner cannot change here. */
export async function listing(query, signal, known, { fixed, actions, nothing }) {
  const viewer = { as: query.as, auth: query.auth };
  const results = h("");
  const { chosen } = visit();
  let latest = 0, timer;

  const isSearch = () => Boolean(query.q?.trim()) && !fixed?.forgotten;
  const narrowing = () => Object.fromEntries(FILTERS.filter((name) => query[name]).map((name) => [name, query[name]]));
  const filters = () => ({ ...narrowing(), ...(fixed ?? STATES[query.state ?? ""]) });

  async function fetchPage() {
    const offset = (Math.max(1, parseInt(query.page) || 1) - 1) * PAGE;
    if (isSearch()) {
      const reply = await read(query, "search", { ...filters(), query: query.q, limit: offset + PAGE + 1 });
      return { ...reply, offset, memories: reply.memories.slice(offset, offset + PAGE), more: reply.memories.length > offset + PAGE };
    }
    const reply = await read(query, "list", { ...filters(), sort: query.sort, limit: PAGE, offset });
    return { ...reply, more: offset + PAGE < reply.total };
  }

  async function load(isFirst) {
    const mine = ++latest;
    order.disabled = isSearch();
    const reply = await fetchPage().catch((error) => ({ error }));
    // The filters' choices are missing too, so the whole page must be drawn again.
    if (isFirst && reply.error?.code === "unreachable") throw reply.error;
    // A slow reply must not replace that to a later keystroke.
    if (mine !== latest || signal.aborted) return;
    if (reply.offset && !reply.memories.length) return change({ page: Math.ceil((reply.total ?? 0) / PAGE) });
    // What has left the list since it was ticked must not be acted on unseen.
    for (const id of isFirst ? chosen : []) if (!reply.memories?.some((one) => one.id === id)) chosen.delete(id);
    keepingFocus(() => fill(results, reply.error ? problem(reply.error) : drawn(reply)));
  }

  function change(changes) {
    if (signal.aborted) return;
    if (!changes.page) chosen.clear();
    note(Object.assign(query, { page: "" }, changes));
    return load();
  }

  function drawn(reply) {
    const { memories, offset, total } = reply;
    if (!memories.length) {
      const narrowed = query.q || query.state || Object.keys(narrowing()).length;
      return [notes(reply), h(".card", narrowed ? empty("search", "Nothing matches", "Try other words, or fewer filters.") : nothing)];
    }
    const range = `${number(offset + 1)}–${number(offset + memories.length)}`;
    const extent = total === undefined ? `Best matches ${range}` : total > PAGE ? `${range} of ${count(total)}` : count(total);
    const bar = h(".bulk");
    const pick = (ids, on) => {
      for (const id of ids) on ? chosen.add(id) : chosen.delete(id);
      mark();
    };
    const box = (label, ids) => h("input", { type: "checkbox", "aria-label": label, onchange: (event) => pick(ids, event.target.checked) });
    const all = box("Select all on this page", memories.map((one) => one.id));
    const boxes = memories.map((one) => box(`Select: ${one.content.slice(0, 60)}`, [one.id]));
    function mark() {
      boxes.forEach((one, index) => (one.checked = chosen.has(memories[index].id)));
      all.checked = boxes.every((one) => one.checked);
      all.indeterminate = !all.checked && boxes.some((one) => one.checked);
      const sweep = !fixed && total && Object.keys(narrowing()).length > 0 && !query.as;
      fill(bar, chosen.size
        ? [h("strong", `${number(chosen.size)} selected`), actions.map((name) => button(capital(name), () => run(name), { kind: name === "erase" && "danger" }))]
        : [h("span.muted.text", { role: "status" }, extent, query.project && ` in ${reply.scope}`), sweep && button("Forget all that match…", forgetMatching, { kind: "quiet" })]);
    }
    mark();
    const turn = (label, step, possible) =>
      button(label, async () => (await change({ page: offset / PAGE + 1 + step }), scrollTo(0, 0)), { disabled: !possible });
    return [
      notes(reply),
      h(".card.flush",
        h(".list-head", !query.as && all, bar),
        h("ul.rows", memories.map((one, index) => h("li", !query.as && boxes[index], summary(one, viewer), confidence(one))))),
      (offset > 0 || reply.more) && h("nav.pager", { "aria-label": "Paging" },
        turn("Previous", -1, offset), h("span.muted", `Page ${number(offset / PAGE + 1)}`), turn("Next", 1, reply.more)),
    ];
  }

  function run(name) {
    const ids = [...chosen];
    return name === "erase" ? erase(ids) : name === "flag" ? flag(ids) : act(name, ids);
  }

  async function forgetMatching() {
    // What is written while the question is open is not part of the answer.
    const wanted = { ...filters(), until: new Date().toISOString() };
    const preview = previewing("forget_matching", () => wanted, (found) =>
      [h("p", `${count(found.count)} in ${found.scope}. You can undo this, or restore them from the archive.`), notes(found), quotes(found.memories, found.count)]);
    await preview.look();
    const submit = async () => {
      const reply = await preview.confirm();
      done(`Forgotten: ${count(reply.count)}.`, reply);
    };
    dialog("Forget all that match?", preview.element, { action: "Forget", danger: true, submit });
  }

  const typed = (name) => (event) => {
    clearTimeout(timer);
    query[name] = event.target.value;
    timer = setTimeout(() => change({}), PAUSE);
  };
  const choice = (label, name, options) => filter(label, options, query[name], (value) => change({ [name]: value }));
  const among = (label, name, pick) => extended(choice(label, name, [["", `All ${label.toLowerCase()}s`]]), known.then(pick));
  const text = (label, name, more) =>
    h("input", { "aria-label": label, placeholder: label, value: query[name], oninput: typed(name), "data-focus": label, autocomplete: "off", ...more });
  const order = choice("Order", "sort", [["", "Newest"], ["oldest", "Oldest"], ["confidence", "Most trusted"]]);
  const controls = [
    !fixed?.forgotten && h(".search", icon("search"), text("Search memories", "q", { type: "search" }), key("/")),
    h(".filters",
      among("Project", "project", ({ projects }) => projects.map((one) => [one.key, one.name])),
      among("Type", "type", ({ types }) => [...types, "checkpoint", "document", "progress"]),
      among("Domain", "domain", ({ domains }) => domains.map((name) => [name, name])),
      among("Author", "agent", ({ authors }) => authors.map((name) => [name, name])),
      choice("Written", "since", [["", "Any time"], ["1d", "Past day"], ["7d", "Past week"], ["30d", "Past month"]]),
      !fixed && choice("State", "state", [["", "Current"], ["pinned", "Pinned"], ["all", "With inactive"]]),
      order,
      text("Tag", "tags"),
      query.entity && text("About", "entity")),
  ];
  await load(true);
  watch(signal, () => chosen.size || load());
  return h(".stack", controls, results);
}

function confidence(memory) {
  const share = `${Math.round(memory.confidence * 100)}%`;
  return h("span.confidence", { title: "Confidence" }, h("span.meter", h("span", { style: { width: share } })), h("span.unseen", "Confidence "), share);
}
