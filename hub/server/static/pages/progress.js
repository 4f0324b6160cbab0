import { refresh, to } from "../address.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { watch } from "../live.js";
import { badge, card, empty, filter, heading, notes, table, who } from "../widgets.js";
import { capital, count, day, number, when } from "../words.js";

const TONES = { shipped: "green", advanced: "blue", started: "indigo", stalled: "amber", blocked: "red" };
const KINDS = Object.keys(TONES);
const DAY = 86_400_000;
const SPANS = ["4", "12", "26"];

export default async function page(query, signal) {
  watch(signal);
  const span = SPANS.includes(query.weeks) ? query.weeks : "12";
  const mondays = lastMondays(Number(span));
  const wanted = { project: query.project, since: `${mondays[0]}T00:00:00Z` };
  const [summary, recent, known] = await Promise.all([call("progress.summary", wanted), call("progress", { ...wanted, limit: 8 }), call("overview")]);
  const top = heading("Progress", "What was shipped, moved on or got stuck, week by week.",
    filter("Project", [["", "All projects"], ...known.projects.map((one) => [one.key, one.name])], query.project, (project) => refresh({ ...query, project })),
    filter("Period", SPANS.map((one) => [one, `${one} weeks`]), span, (weeks) => refresh({ ...query, weeks })));
  if (!summary.total) {
    return [top, h(".card", empty("progress", "No progress in this period", "Agents report it as they work, and you can with `hub progress add`."))];
  }
  const weeks = mondays.map((week) => ({ week, ...summary.weeks.find((one) => one.week === week) }));
  const goal = (one) => h("li", h(".summary",
    h("a.text", { href: to("memory", { id: one.goal.id }) }, one.goal.content),
    h(".byline", kindOf(one.latest[0]), count(one.events, "event"), when(one.latest[0].created_at))));
  return [
    top,
    notes(summary),
    h("ul.figures", KINDS.map((kind) => h("li.card", { class: TONES[kind] }, h("span.muted", capital(kind)), h("strong", number(summary.kinds[kind] ?? 0))))),
    card("By week", chart(weeks),
      h("details", h("summary", "As a table"),
        table("Progress by week", ["Week of", ...KINDS.map(capital)], weeks.map((one) => [label(one), ...KINDS.map((kind) => one[kind] ?? 0)])))),
    h(".pair",
      card("Latest", events(recent.memories)),
      (summary.stuck.length > 0 || summary.goals.length > 0) && h(".stack",
        summary.goals.length > 0 && card("Goals", h("ul.rows", summary.goals.map(goal))),
        summary.stuck.length > 0 && card("Stuck", events(summary.stuck)))),
  ];
}

/** The hub counts weeks from Monday, in UTC. */
function lastMondays(size) {
  const monday = Date.now() - ((new Date().getUTCDay() + 6) % 7) * DAY;
  return Array.from({ length: size }, (_, index) => new Date(monday - (size - 1 - index) * 7 * DAY).toISOString().slice(0, 10));
}

const label = (one) => day(one.week, { timeZone: "UTC" });
const kindOf = ({ data }) => badge(String(data?.kind), KINDS.includes(data?.kind) ? TONES[data.kind] : "grey");

function events(memories) {
  const row = (one) => h("li", h(".summary",
    h("a.text", { href: to("memory", { id: one.id }) }, one.content.slice(0, 600)),
    h(".byline", kindOf(one), h("bdi", one.project ?? "global"), who(one.agent), when(one.created_at))));
  return h("ul.rows", memories.map(row));
}

function chart(weeks) {
  const sum = (one) => KINDS.reduce((total, kind) => total + (one[kind] ?? 0), 0);
  const most = Math.max(1, ...weeks.map(sum));
  const every = Math.ceil(weeks.length / (innerWidth < 700 ? 4 : 13));
  const column = (one, index) => h(".week",
    h(".bar", { style: { height: `${(100 * sum(one)) / most}%` } },
      KINDS.filter((kind) => one[kind]).map((kind) => h("span", { class: TONES[kind], title: `${one[kind]} ${kind}`, style: { flexGrow: one[kind] } })),
      sum(one) > 0 && h("small.sum", sum(one))),
    index % every === 0 && h("small.axis", label(one)));
  return h(".chart", { role: "img", "aria-label": "Events by week and kind. The table below has the figures." }, weeks.map(column));
}
