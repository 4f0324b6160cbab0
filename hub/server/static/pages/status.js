import { refresh } from "../address.js";
import { call, poll } from "../api.js";
import { done } from "../changes.js";
import { h } from "../dom.js";
import { isInUse, watch } from "../live.js";
import { badge, button, card, command, facts, heading, problem, table, who } from "../widgets.js";
import { bytes, count, number, prose, when } from "../words.js";

export default async function page(query, signal) {
  // One part that fails, such as a sync folder that is gone, must not hide the others.
  const ailing = new Set();
  const part = (title, operation, draw) => call(operation).then(draw, problem).then((parts) => {
    const drawn = card(title, parts);
    if (drawn.querySelector(".red")) ailing.add(title);
    return drawn;
  });
  const [status, connected, synced, saved] =
    await Promise.all([call("status"), part("Clients", "agents", clients), part("Sync", "sync.status", sync), part("Backups", "backup.list", backups)]);
  const { database, model } = status;
  // The verdict must not be better than any card.
  const notes = status.notes ?? [...ailing].sort().map((title) => `Something is wrong under ${title}.`);
  const meaning = status.search === "hybrid";
  // Files and the model change without the store.
  poll(model.pending || ["loading", "downloading"].includes(model.state) ? 3 : 30, signal, () => isInUse() || refresh());
  watch(signal);
  return [
    heading("Status", `hub ${status.version}`, h(".verdict", notes.length ? badge(count(notes.length, "thing") + " to know", "amber") : badge("All is well", "green"))),
    notes.map((text) => h("p.note", prose(text))),
    h(".pair",
      card("Store", facts([
        ["Memories", number(status.memories)],
        ["Database", database.engine],
        ["Size", database.bytes && bytes(database.bytes)],
        ["Location", h("code", database.location)],
        ["Address", status.url && h("code", status.url)],
        ["Network", status.lan ? status.lan.urls.join(", ") : "This machine only"],
      ])),
      card("Model", facts([
        ["Search", meaning ? "By meaning and by keyword" : "By keyword only"],
        ["Model", model.name],
        ["State", badge(model.state, meaning ? "green" : "amber")],
        ["Downloaded", model.state === "downloading" && `${bytes(model.downloaded)} of ${bytes(model.download_size)}`],
        ["Index", meaning && (model.pending ? `${count(model.pending)} to go` : "Up to date")],
        ["Vectors", meaning && database.vectors],
        ["Problem", model.problem],
      ])),
      synced,
      saved),
    connected,
  ];
}

function clients({ agents }) {
  const seen = agents.filter((agent) => agent.last_seen);
  if (!seen.length) return [h("p.muted", "No tool has connected yet. This sets them up:"), command("hub install")];
  const way = (agent) => agent.auth.map((one) => (one === "token" ? "token" : "local")).join(", ");
  return table("Clients", ["Agent", "Connects", "Last seen"], seen.map((agent) => [who(agent.name), way(agent), when(agent.last_seen)]));
}

function sync(state) {
  const troubles = [...state.errors, ...state.problems].map((text) => h("p.note.red", prose(text)));
  if (!state.key && !state.folder) {
    return [troubles, h("p.muted", "Off. To share memories between your machines, through any folder that they share:"), command("hub sync init FOLDER")];
  }
  const now = async () => {
    const reply = await call("sync.now");
    done(`Synced: ${number(reply.merged)} merged, ${number(reply.published)} published.`, { notes: [...reply.errors, ...reply.problems, ...(reply.notes ?? [])] });
  };
  return [
    troubles,
    facts([
      ["Folder", state.folder && h("code", state.folder)],
      ["Changes", state.folder && (state.unpublished ? `${number(state.unpublished)} not published yet` : "All published")],
      ["Peers", state.peers.join(", ")],
      ["Last round", state.checked_at && when(state.checked_at)],
      ["Automatic", state.automatic ? "On" : "Off"],
      ["Kept out", state.keep_out.join(", ")],
      ["Held", state.held > 0 && `${count(state.held)} hidden from agents until scrubbed`],
    ]),
    h(".actions", button("Sync now", now)),
  ];
}

function backups(state) {
  if (!state.own) return h("p.muted", "The hub makes none of this database. Use the server's tools, such as pg_dump.");
  const row = (one) => [when(one.made_at), one.entries === null ? badge("unreadable", "red") : number(one.entries), bytes(one.bytes)];
  return [
    state.backups.length ? table("Backups", ["Made", "Entries", "Size"], state.backups.map(row)) : h("p.muted", "None yet."),
    h("p.muted", state.automatic ? "One is made and verified each day." : "Automatic backups are off."),
    h(".actions", button("Back up now", async () => done("Backed up.", await call("backup")))),
  ];
}
