import { refresh, to } from "../address.js";
import { call } from "../api.js";
import { done, previewing, quotes } from "../changes.js";
import { fill, h, icon } from "../dom.js";
import { watch } from "../live.js";
import { LEVEL_TONES, badge, button, card, command, dialog, field, filter, heading, notes, problem, select, table, tabs, who } from "../widgets.js";
import { count, number, prose, when } from "../words.js";

const MEANINGS = {
  none: "Sees nothing here",
  "read-only": "Reads, and changes nothing",
  propose: "Reads. Its changes wait in your inbox",
  "read-write": "Reads and writes",
};
const SOURCES = { own: "set here", inherited: "from a wider rule", default: "default" };
const but = (exception) => `but ${exception.level} in ${exception.name}`;
const level = (name) => badge(name, LEVEL_TONES[name]);

export default async function page(query, signal) {
  watch(signal);
  const by = query.by === "domain" ? "domain" : "project";
  const across = by === "domain" ? "project" : "domain";
  const [grid, { agents }, { tokens }, known] = await Promise.all([
    call("permissions.grid", { by, [across]: query.within }), call("agents"), call("token.list"), call("overview"),
  ]);
  const others = by === "domain" ? known.projects.map((one) => [one.key, `In ${one.name}`]) : known.domains.map((name) => [name, `In ${name}`]);
  return [
    heading("Agents", "Who may read and write where. A change applies from the agent’s next call.",
      button([icon("plus"), "New token"], newToken, { kind: "primary" })),
    h(".spread",
      tabs("Columns", [["project", "By project"], ["domain", "By domain"]], by, (value) => to("agents", { by: value })),
      filter(`Within a ${across}`, [["", `In any ${across}`], ...others], query.within, (within) => refresh({ by, within }))),
    h(".card.flush", permissions(grid, by)),
    card("Known agents", agents.length ? agentTable(agents) : h("p.muted", prose("None has connected yet. `hub install` sets up your tools."))),
    card("Tokens", tokens.length ? tokenTable(tokens) : h("p.muted", "None. An agent needs one only to connect over HTTP, as from another machine.")),
    grid.rules.length > 0 && card("Rules", h("p.muted", "The most specific rule wins, and the stricter one wins a tie."),
      h("ul.rules", grid.rules.map((one) => h("li", h("code", one.rule))))),
  ];
}

function permissions(grid, by) {
  const title = (column) => column.name ?? `Any ${by}`;
  const name = (row) => (row.agent === "*" ? "Every agent" : row.agent);
  // Where an agent has a row for each way in, a change is for that row alone.
  const isSplit = (row) => grid.rows.filter((other) => other.agent === row.agent).length > 1;
  const onlyFor = (row, one) => (isSplit(row) ? (row.auth === "token" ? "token" : "local") : one.via);
  // One that allows more than its cell says must not be overlooked.
  const exception = (one) => (other) =>
    [" ", h("small.exception", { class: grid.levels.indexOf(other.level) > grid.levels.indexOf(one.level) && "wider" }, but(other))];
  const cell = (row) => (one, index) => {
    const column = grid.columns[index];
    const label = `${name(row)}${row.auth === "token" ? " with a token" : ""}, ${title(column)}`;
    const more = { kind: "cell", title: `By ${one.reason}`, "aria-label": `${label}: ${one.level}, ${SOURCES[one.source]}${one.exceptions.map((other) => `, ${but(other)}`).join("")}`, "data-focus": label };
    const edit = (anchor) => editCell(label, { agent: row.agent, project: column.project, domain: column.domain, via: onlyFor(row, one) }, one, grid.levels, anchor);
    return h("td", { class: one.source }, button([level(one.level), " ", h("small", SOURCES[one.source]), one.exceptions.map(exception(one))], edit, more));
  };
  const way = (row) => (row.agent !== "*" || isSplit(row)) && h("small.muted", row.auth === "token" ? "with a token" : "on this machine");
  return h(".scrolls", h("table.grid",
    h("thead", h("tr", h("th", { scope: "col" }, "Agent"), grid.columns.map((column) => h("th", { scope: "col" }, title(column))))),
    h("tbody", grid.rows.map((row) => h("tr", h("th", { scope: "row" }, name(row), way(row)), row.cells.map(cell(row)))))));
}

function editCell(label, target, cell, levels, anchor) {
  const option = (value, ...text) =>
    h("button.option", { name: "level", value, "aria-pressed": String(value === cell.set), autofocus: value === cell.level }, text);
  const body = [
    h("p.muted", `It is ${cell.level}, by `, prose(cell.reason), "."),
    cell.exceptions.length > 0 && h("p.note", `Other rules decide in part of this: ${cell.exceptions.map((one) => `${one.level} in ${one.name}`).join(", ")}.`),
    h(".options", levels.map((name) => option(name, level(name), MEANINGS[name])), cell.set && option("", badge("remove rule"), target.via && !cell.via ? "For both of its rows" : "Follow the wider rules")),
  ];
  const submit = async ({ level: chosen }) => {
    const reply = await (chosen ? call("permissions.set", { ...target, level: chosen }) : call("permissions.unset", { ...target, via: cell.via }));
    return () => done(chosen ? `Rule set: \`${reply.rule}\`` : "Rule removed.", reply);
  };
  dialog(label, body, { submit, anchor });
}

function agentTable(agents) {
  const row = (agent) => [
    who(agent.name),
    agent.last_seen ? when(agent.last_seen) : "never",
    h("a", { href: to("memories", { agent: agent.name }) }, number(agent.memories)),
    h(".actions",
      h("a.button", { href: to("memories", { as: agent.name }) }, "View as"),
      agent.auth.length > 1 && h("a.button", { href: to("memories", { as: agent.name, auth: "token" }) }, "View with token"),
      h("a.button", { href: to("activity", { agent: agent.name }) }, "Activity"),
      button("Revert…", () => revert(agent.name), { "data-focus": `revert ${agent.name}` })),
  ];
  return table("Known agents", ["Agent", "Last seen", "Memories", ""], agents.map(row));
}

async function revert(agent) {
  const spans = [["1h", "The past hour"], ["1d", "The past day"], ["7d", "The past week"], ["", "All that it ever did"]];
  const since = select(spans, "1h", { onchange: () => preview.look().catch((error) => fill(preview.element, problem(error))) });
  const preview = previewing("revert", () => ({ agent, since: since.value }), (found) => [
    h("p", `${count(found.changes.length)} would change.`, found.kept.length > 0 && ` ${number(found.kept.length)} would stay, since others have built on them.`),
    quotes(found.changes), notes(found),
  ]);
  const submit = async () => {
    const reply = await preview.confirm();
    done(`Reverted: ${count(reply.changes.length)}.`, reply, reply.id);
  };
  await preview.look();
  dialog(`Revert ${agent}`, [field("Undo its changes of", since), preview.element], { action: "Revert", danger: true, submit });
}

function tokenTable(tokens) {
  const revoke = (token) => {
    const submit = async () => done("Token revoked.", await call("token.revoke", { target: token.id }));
    dialog(`Revoke this token of ${token.agent}?`, h("p", "It stops working at once, and cannot be brought back."), { action: "Revoke", danger: true, submit });
  };
  const row = (token) => [
    who(token.agent), h("code", token.id), level(token.level), token.project ?? "none", when(token.created_at),
    token.expired ? badge("expired", "red") : token.expires_at ? when(token.expires_at) : "never",
    h(".actions", button("Revoke…", () => revoke(token), { kind: "danger" })),
  ];
  return table("Tokens", ["Agent", "Id", "At most", "Project", "Made", "Expires", ""], tokens.map(row));
}

function newToken() {
  const body = [
    field("Agent", h("input", { name: "agent", required: true, autocomplete: "off", placeholder: "laptop-cursor" })),
    field("Expires", select([["30d", "In 30 days"], ["365d", "In a year"], ["", "Never"]], "30d", { name: "expires" })),
    field("Default project", h("input", { name: "project", autocomplete: "off", placeholder: "None: it writes to global memory" })),
  ];
  const submit = async (values) => {
    const made = await call("token.create", values);
    refresh();
    return () => dialog(`The token of ${made.agent}`, [h("p", `Copy it now: it is shown only once. Its level is ${made.level}.`), command(made.token), notes(made)]);
  };
  dialog("New token", body, { action: "Create", submit });
}
