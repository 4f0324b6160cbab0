// The parts that pages share.

import { to } from "./address.js";
import { fill, h, icon } from "./dom.js";
import { marked, prose, spaced, when } from "./words.js";

export const FAMILIES = {
  indigo: ["Decisions and rules", "decision guideline preference procedure routine"],
  amber: ["Warnings and failures", "warning attempt error_pattern"],
  green: ["Lessons and goals", "lesson research outcome goal progress skill"],
  pink: ["People and things", "person organization place project event resource"],
  grey: ["Facts and the rest", ""],
};
export const toneOf = (type) => Object.keys(FAMILIES).find((tone) => FAMILIES[tone][1].split(" ").includes(type)) ?? "grey";
export const LEVEL_TONES = { none: "red", "read-only": "blue", propose: "amber", "read-write": "green" };

export const badge = (text, tone = "grey") => h("span.badge", { class: tone }, text);
export const typeBadge = (type) => badge(spaced(type), toneOf(type));
export const who = (name) => h("bdi.who", name === "owner" ? "you" : name);
export const key = (name) => h("kbd", { "aria-hidden": "true" }, name);

export function heading(title, subtitle, ...actions) {
  return h(".heading", h("", h("h1", { tabindex: -1 }, title), subtitle && h("p.muted", subtitle)), h(".actions", actions));
}

export function card(title, ...children) {
  return h("section.card", h("h2", title), children);
}

export function empty(symbol, title, text, ...more) {
  return h(".empty", icon(symbol), h("h2", title), h("p.muted", prose(text)), more);
}

export const notes = (reply) => (reply.notes ?? []).map((text) => h("p.note", prose(text)));
export const problem = (error) => h("p.note.red", { role: "alert" }, prose([error.message, error.hint].filter(Boolean).join(" ")));

/** It cannot be pressed twice while its work runs, and a failure is shown. */
export function button(label, work, { kind, ...more } = {}) {
  const element = h("button.button", { type: "button", class: kind, "data-focus": typeof label === "string" && label, ...more }, label);
  element.addEventListener("click", async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work(element);
    } catch (error) {
      report(error);
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

export const iconButton = (name, label, work) => button(icon(name), work, { kind: "square", "aria-label": label, title: label });

/** Each option is a value, or a value and its label. A value that is not among them is added. */
export function select(options, value = "", more = {}) {
  const pairs = options.map((one) => (Array.isArray(one) ? one : [one, spaced(one)]));
  if (value && !pairs.some(([own]) => own === value)) pairs.push([value, value]);
  return h("select", { ...more, value: value || pairs[0]?.[0] }, pairs.map(([own, label]) => h("option", { value: own }, label)));
}

export function filter(label, options, value, onchange) {
  const more = { "aria-label": label, "data-focus": label, onchange: (event) => onchange(event.target.value) };
  return select(options, value, more);
}

/** Adds options to a filter when they come, so that a large hub's list need not wait for them. */
export function extended(element, coming) {
  const first = [element.options[0].value, element.options[0].text];
  coming.then((options) => {
    const { value } = element;
    fill(element, [...select([first, ...options], value).options]).value = value;
  }, (error) => error.code === "unreachable" || report(error));
  return element;
}

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small.muted", hint));

export function tabs(label, options, current, href) {
  const link = ([value, ...text]) => h("a", { href: href(value), "aria-current": value === current && "true" }, text);
  return h("nav.tabs", { "aria-label": label }, options.map(link));
}

export function facts(pairs) {
  return h("dl.facts", pairs.filter(([, value]) => value || value === 0).map(([name, value]) => h("", h("dt", name), h("dd", value))));
}

export function table(label, titles, rows) {
  const head = h("tr", titles.map((title) => h("th", { scope: "col" }, title || h("span.unseen", "Actions"))));
  const body = rows.map((cells) => h("tr", cells.map((cell, index) => h("td", { "data-title": titles[index] || null }, cell))));
  return h(".scrolls", { tabindex: 0, role: "group", "aria-label": label }, h("table", h("thead", head), h("tbody", body)));
}

export const hasEnded = (memory) => memory.superseded_by || Date.parse(memory.valid_to) <= Date.now();

export function stateBadges(memory) {
  return [
    memory.forgotten && badge("forgotten", "red"),
    memory.permanence === "canonical" && badge("pinned", "blue"),
    memory.permanence === "archived" && badge("archived"),
    hasEnded(memory) && badge(memory.superseded_by ? "superseded" : "ended"),
    memory.expired && badge("expired"),
    memory.guarded && badge("guarded", "amber"),
    memory.private && badge("private", "pink"),
    memory.flagged && badge("flagged", "red"),
    memory.conflicts && badge("in conflict", "red"),
    memory.weak && badge("weak match", "amber"),
    memory.contradicted_by && badge("contradicted", "red"),
    memory.changed_files && badge("code moved on", "amber"),
  ];
}

export function byline(memory) {
  const place = [memory.project ?? "global", memory.domain !== "general" && memory.domain].filter(Boolean).join(" / ");
  const tags = memory.tags.slice(0, 5).map((tag) => h("bdi.tag", `#${tag}`));
  return h(".byline", typeBadge(memory.type), stateBadges(memory), h("bdi", place), who(memory.agent), when(memory.created_at), tags);
}

/** A memory in a list. `viewer` keeps the agent as whom it is seen. */
export function summary(memory, viewer = {}) {
  const start = memory.excerpt_at ?? 0;
  const text = (start ? "…" : "") + memory.content.slice(start, start + 600);
  return h(".summary", h("a.text", { href: to("memory", { id: memory.id, ...viewer }), "data-focus": memory.id }, marked(text)), byline(memory));
}

export const summaries = (memories) => h("ul.rows", memories.map((memory) => h("li", summary(memory))));

export const toasts = h(".toasts", { role: "status" });
let undoLast = null;
export const undo = () => undoLast?.click();

/** One that offers an undo, or has more to read, stays until it is closed or the next one comes. */
export function toast(text, { undo: work, notes: more = [], tone } = {}) {
  const close = () => {
    if (toasts.contains(shown)) undoLast = null;
    shown.remove();
  };
  undoLast = work && button(["Undo", key("U")], () => work().then(close));
  const message = h("", h("p", prose(text)), more.map((one) => h("p.more", prose(one))));
  const shown = h(".toast", { class: tone }, message, undoLast, iconButton("close", "Dismiss", close));
  fill(toasts, shown);
  if (!work && !more.length && !tone) setTimeout(close, 5000);
}

export function report(error) {
  toast(error.message, { notes: error.hint ? [error.hint] : [], tone: "failed" });
  if (!error.code) console.error(error);
}

/** A modal form. If `submit` fails it stays open with the reason, so that nothing typed is lost. */
export function dialog(title, body, { action, submit, danger, anchor } = {}) {
  const trouble = h("");
  const cancel = button(action ? "Cancel" : "Close", () => element.close(), { autofocus: danger });
  const accept = action && h("button.button", { class: danger ? "destructive" : "primary" }, action);
  const form = h("form", h("h2", { id: "dialog-title" }, title), body, trouble, h(".actions", cancel, accept));
  const element = h("dialog", { "aria-labelledby": "dialog-title", onclose: () => element.remove() }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      const then = await submit(Object.fromEntries(new FormData(form, event.submitter)));
      element.close();
      element.remove();
      then?.();
    } catch (error) {
      fill(trouble, problem(error));
    } finally {
      form.ariaBusy = null;
    }
  });
  document.body.append(element);
  element.showModal();
  if (anchor) place(element, anchor.getBoundingClientRect());
  return element;
}

function place(element, { left, bottom }) {
  element.classList.add("anchored");
  element.addEventListener("click", (event) => event.target === element && element.close());
  const within = (wanted, size, room) => `${Math.max(8, Math.min(wanted, room - size - 8))}px`;
  element.style.left = within(left, element.offsetWidth, innerWidth);
  element.style.top = within(bottom + 4, element.offsetHeight, innerHeight);
}

export function command(text) {
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  };
  return h(".command", h("code", text), button("Copy", copy));
}
