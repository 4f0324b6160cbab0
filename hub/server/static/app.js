// The frame around every page, and the choice of page.

import { go, here, refresh, to, visit } from "./address.js";
import { call, signOut } from "./api.js";
import { fill, h, icon, isTaken, keepingFocus } from "./dom.js";
import { keepLive, markDrawn, outage, watch } from "./live.js";
import activity from "./pages/activity.js";
import agents from "./pages/agents.js";
import archive from "./pages/archive.js";
import entities from "./pages/entities.js";
import graph from "./pages/graph.js";
import inbox from "./pages/inbox.js";
import memories from "./pages/memories.js";
import memory from "./pages/memory.js";
import overview from "./pages/overview.js";
import progress from "./pages/progress.js";
import timeline from "./pages/session.js";
import sessions from "./pages/sessions.js";
import status from "./pages/status.js";
import start from "./pages/welcome.js";
import { button, heading, iconButton, problem, toasts, undo } from "./widgets.js";
import { capital, number } from "./words.js";

// A page is a function of the address's query and of a signal that ends with it. It gives its elements.
const MENU = { overview, memories, inbox, sessions, agents, graph, entities, progress, archive, activity, status };
const PAGES = new Map(Object.entries({ ...MENU, memory, session: timeline, start }));
const UNDER = new Map(Object.entries({ memory: "memories", session: "sessions", start: "overview" }));

const waiting = h("span.count", { title: "Proposals, conflicts and contradictions that wait for you" });
const links = Object.keys(MENU).map((name) => h("a", { href: to(name) }, icon(name), capital(name), name === "inbox" && waiting));
const main = h("main");
const session = new AbortController();
let showing = new AbortController();
let onScreen = visit();

async function draw(isNew) {
  if (session.signal.aborted) return;
  showing.abort();
  const { signal } = (showing = new AbortController());
  const { page, query } = here();
  main.ariaBusy = "true";
  let content;
  try {
    await markDrawn();
    if (signal.aborted) return;
    content = await (PAGES.get(page) ?? missing)(query, signal);
  } catch (error) {
    content = [heading("This page cannot be shown"), problem(error), h(".actions", button("Try again", () => refresh()))];
    if (!error.code) console.error(error);
    watch(signal);
  }
  if (signal.aborted) return;
  const current = to(UNDER.get(page) ?? page);
  for (const link of links) link.ariaCurrent = link.hash === current ? "page" : null;
  keepingFocus(() => fill(main, content));
  // Never a memory's text, since browsers keep titles in their history.
  document.title = `${PAGES.has(page) ? capital(page) : "Not found"} · hub`;
  main.ariaBusy = null;
  if (isNew) {
    main.querySelector("h1").focus({ preventScroll: true });
    links.find((link) => link.ariaCurrent)?.scrollIntoView({ block: "nearest", inline: "center" });
    onScreen = visit();
    scrollTo(0, onScreen.scroll);
  }
  main.dispatchEvent(new Event("drawn", { bubbles: true }));
}

const missing = () => heading("There is no such page", "Choose one from the menu.");

async function countWaiting() {
  try {
    const { counts } = await call("inbox", { brief: true });
    const total = Object.values(counts).reduce((sum, one) => sum + one);
    fill(waiting, total > 0 && number(total));
  } catch {
    fill(waiting, "?");
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}

function search() {
  const focus = () => main.querySelector("input[type=search]")?.focus();
  if (main.querySelector("input[type=search]")) return focus();
  addEventListener("drawn", focus, { once: true });
  go("memories");
}

addEventListener("signedout", () => {
  session.abort();
  showing.abort();
  const text = "To sign in again, run this in a terminal on the hub’s machine:";
  fill(document.body, h("main.notice", h("h1", "You are signed out"), h("p", text), h("pre", "hub ui")));
});
addEventListener("hashchange", () => {
  document.querySelector("dialog")?.close();
  draw(true).then(countWaiting);
});
// A page comes after its address, too late for the browser to find the place in it.
history.scrollRestoration = "manual";
addEventListener("scroll", () => (onScreen.scroll = scrollY));
addEventListener("refresh", () => draw(false).then(countWaiting));
addEventListener("keydown", (event) => {
  const shortcut = { "/": search, u: undo }[event.key];
  if (!shortcut || isTaken(event)) return;
  event.preventDefault();
  shortcut();
});

fill(document.body,
  h("header.side",
    button("Skip to the page", () => main.querySelector("h1")?.focus(), { kind: "skip" }),
    h("a.brand", { href: to("memories") }, h("img", { src: "/ui/static/icon.svg", alt: "" }), "hub"),
    h("nav", { "aria-label": "Pages" }, links),
    h(".tools", iconButton("theme", "Switch theme", switchTheme), iconButton("leave", "Sign out", signOut))),
  main, outage, toasts);
await draw(true);
if (!session.signal.aborted) countWaiting();
watch(session.signal, countWaiting);
keepLive(session.signal);
