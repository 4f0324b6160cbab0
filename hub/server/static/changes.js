// What the owner does to memories, from any page.

import { refresh } from "./address.js";
import { Failure, call } from "./api.js";
import { fill, h } from "./dom.js";
import { dialog, field, notes, toast } from "./widgets.js";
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
  done(reply.undo ? `${capital(reply.status)}: ${count(reply.count)}.` : `Already ${reply.status}.`, reply);
}

export function flag(ids) {
  const body = field("What is wrong?", h("input", { name: "reason", autocomplete: "off" }), "Optional. It is kept in the history.");
  dialog("Flag as a mistake", body, { action: "Flag", submit: ({ reason }) => act("flag", ids, reason) });
}

/** Shows what `operation` would do with `given()`. `confirm` does just that, or shows it anew and fails. */
export function previewing(operation, given, describe) {
  const element = h(".stack", { "aria-live": "polite" });
  let latest = 0, shown;
  async function look() {
    const mine = ++latest, asked = given();
    const found = await call(operation, { ...asked, dry_run: true });
    if (mine === latest) fill(element, describe((shown = { asked, found }).found));
    return found;
  }
  async function confirm() {
    // An empty preview has no mark, and must not stand for whatever came since.
    const previewed = shown.found.preview || "0000";
    return call(operation, { ...shown.asked, dry_run: false, previewed }).catch(async (error) => {
      if (error.code !== "outdated") throw error;
      await look();
      throw new Failure({ code: error.code, message: "That has changed since you were shown it.", hint: "Nothing was done. The above is how it stands now." });
    });
  }
  return { element, look, confirm };
}

export async function erase(ids, afterwards = refresh) {
  const preview = previewing("erase", () => ({ ids }), (found) => {
    const others = [[found.proposals, "proposal"], [found.events, "captured event"], [found.passages, "passage"]].filter(([size]) => size);
    return [quotes(found.memories), others.length > 0 && h("p.note", `These quote it, and go too: ${others.map((one) => count(...one)).join(", ")}.`), notes(found)];
  });
  const { memories } = await preview.look();
  const body = [
    h("p", "The text and its whole history leave this hub, the backups that it made and the machines that sync with it. This cannot be undone."),
    preview.element,
  ];
  const submit = async () => {
    const reply = await preview.confirm();
    toast(reply.status === "pending" ? "The erasure is pending." : `Erased: ${count(reply.ids.length)}.`, reply);
    afterwards();
  };
  dialog(`Erase ${count(memories.length)} for good?`, body, { action: "Erase", danger: true, submit });
}

export function quotes(memories, total = memories.length) {
  const shown = memories.slice(0, 5).map((one) => h("li.text", clip(one.content, 140)));
  return h("ul.quotes", shown, total > 5 && h("li.muted", `and ${count(total - 5, "other")}`));
}
