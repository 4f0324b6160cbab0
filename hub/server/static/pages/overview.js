import { to } from "../address.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { watchSessions } from "../live.js";
import { badge, card, empty, heading, notes, summaries, summary, table, who } from "../widgets.js";
import { count, day, number, prose, when } from "../words.js";

const TRIGGERS = { briefing: ["Briefings", "indigo"], prompt: ["Prompts", "blue"], file: ["Files", "green"], command: ["Commands", "pink"], error: ["Errors", "red"], guard: ["Guards", "amber"] };
const NAMES = Object.keys(TRIGGERS);
const sum = (values) => values.reduce((total, one) => total + one, 0);

export default async function page(query, signal) {
  watchSessions(signal);
  const found = await call("usage", { zone: -new Date().getTimezoneOffset() });
  const total = (name) => sum(found.tools.map((one) => one[name]));
  const period = found.days.length === 1 ? "today" : `in the last ${found.days.length} days`;
  const figure = (title, name, tone) => h("li.card", { class: tone }, h("span.muted", title), h("strong", number(total(name))));
  const tool = (one) => [who(one.agent), ...["deliveries", "sessions", "stops", "asked"].map((name) => number(one[name]))];
  const rest = found.undelivered_rules - found.oldest_rules.length;
  return [
    heading("Overview", `Is this helping? What reached your agents ${period}. The hub cannot see whether they followed it.`,
      h("a.button", { href: to("start") }, "First steps"), h("a.button", { href: to("sessions") }, "Read the sessions")),
    notes(found),
    !found.inject && h("p.note", prose("Hooks deliver nothing but guards, since `[capture] inject` is off in config.toml.")),
    h("ul.figures.four", figure("Deliveries", "deliveries", "indigo"), figure("Sessions served", "sessions", "blue"), figure("Guards fired", "stops", "amber"), figure("Asked", "asked", "green")),
    total("deliveries")
      ? card("Deliveries by day", chart(found.days),
        h("ul.legend.plain", NAMES.map((name) => h("li", { class: TRIGGERS[name][1] }, TRIGGERS[name][0]))),
        h("details", h("summary", "As a table"),
          table("Deliveries by day", ["Day", ...NAMES.map((name) => TRIGGERS[name][0])], found.days.map((one) => [label(one), ...NAMES.map((name) => one.triggers[name] ?? 0)]))))
      : h(".card", empty("overview", `Nothing was delivered ${period}`, "Hooks deliver memories without being asked. `hub doctor` says which of your tools have them.")),
    found.tools.length > 0 && card("By tool",
      table("By tool", ["Tool", "Deliveries", "Sessions", "Guards fired", "Asked"], found.tools.map(tool)),
      h("small.muted", "A delivery is one memory that a hook gave to one session. Asked counts a tool’s own searches and reads that returned something.")),
    h(".pair.even",
      card("Often delivered", counted(found.often, "None yet.")),
      h(".stack",
        card("Guards that fired", counted(found.guards, "None. You set a guard on a memory’s page.")),
        card("Not delivered",
          h("p.muted", `${count(found.undelivered, "current memory")} had no delivery ${period}.`,
            found.undelivered_rules > 0 && ` That includes ${count(found.undelivered_rules, "rule")}, which may need a trigger.`, " Searches do not count."),
          found.oldest_rules.length > 0 && summaries(found.oldest_rules),
          rest > 0 && h("p.muted", `And ${count(rest, "newer rule")}.`)))),
  ];
}

function counted(rows, none) {
  const row = (one) => h("li", summary(one.memory),
    h(".times", h("strong", count(one.times, "time")), h("small.muted", when(one.last)), one.rating < 0 && badge("rated unhelpful", "red")));
  return rows.length ? h("ul.rows", rows.map(row)) : h("p.muted", none);
}

// By its noon, since a change of the clocks moves its start.
const label = (one) => day(Date.parse(one.at) + 43_200_000);

function chart(days) {
  const height = (one) => sum(Object.values(one.triggers));
  const most = Math.max(1, ...days.map(height));
  const every = Math.ceil(days.length / (innerWidth < 700 ? 4 : 14));
  const part = (name, times) => times && h("span", { class: TRIGGERS[name][1], title: `${TRIGGERS[name][0]}: ${times}`, style: { flexGrow: times } });
  const column = (one, index) => h(".week",
    h(".bar", { style: { height: `${(100 * height(one)) / most}%` } }, NAMES.map((name) => part(name, one.triggers[name])), height(one) > 0 && h("small.sum", height(one))),
    (days.length - 1 - index) % every === 0 && h("small.axis", label(one)));
  return h(".chart.daily", { role: "img", "aria-label": "Deliveries by day and trigger. The table below has the figures." }, days.map(column));
}
