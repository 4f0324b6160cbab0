import { refresh, to } from "../address.js";
import { call, poll } from "../api.js";
import { h, icon } from "../dom.js";
import { edit } from "../editor.js";
import { button, command, heading } from "../widgets.js";

export default function welcome(known, signal) {
  poll(3, signal, async () => {
    const now = await call("overview");
    if (now.memories || now.agents.length !== known.agents.length) refresh();
  });
  const step = (mark, title, text, ...more) => h("li.card", h("span.step", mark), h("", h("h2", title), h("p.muted", text), more));
  const connected = known.agents.length > 0;
  return [
    heading("Welcome to your hub", "One lasting memory for all your AI tools. It is empty so far, so start here."),
    h("ol.steps",
      step(connected ? icon("check") : "1", "Connect your tools",
        connected ? `Connected so far: ${known.agents.join(", ")}.` : "This finds the AI tools on this machine, and gives each of them the hub.",
        command("hub install")),
      step("2", "Bring in what you have", "Rule files, notes and other tools’ memories. Run it in a project’s folder.", command("hub import CLAUDE.md")),
      step("3", "Save a first memory", "Tell an agent “remember that we use pnpm”, or write one yourself.",
        button([icon("plus"), "Add memory"], () => edit(), { kind: "primary" })),
      step("4", "Decide who may see what", "Each agent can be shut out of a project, or made to ask before it writes.",
        h("a.button", { href: to("agents") }, "Open Agents"))),
  ];
}
