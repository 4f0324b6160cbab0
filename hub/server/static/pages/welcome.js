import { go, here, refresh, to } from "../address.js";
import { call, poll } from "../api.js";
import { h, icon } from "../dom.js";
import { edit } from "../editor.js";
import { isInUse } from "../live.js";
import { button, command, heading } from "../widgets.js";

/** It is also the Memories page of an empty hub. Each step is ticked by what the hub holds. */
export default async function welcome(query, signal) {
  const known = await call("first_steps");
  poll(3, signal, async () => {
    const now = await call("first_steps");
    if (signal.aborted || isInUse() || JSON.stringify(now) === JSON.stringify(known)) return;
    // An import ends the empty hub, but not these steps.
    if (now.imported && !now.indexed && here().page !== "start") go("start");
    else refresh();
  });
  const step = (number, isDone, title, text, ...more) =>
    h("li.card", h("span.step", { class: isDone && "green" }, isDone ? [icon("check"), h("span.unseen", "Done")] : number), h("", h("h2", title), h("p.muted", text), more));
  return [
    heading("Welcome to your hub", "One lasting memory for all your AI tools. Run these in a terminal, and this page follows."),
    h("ol.steps",
      step("1", known.agents.length > 0, "Connect your tools",
        known.agents.length ? `Connected so far: ${known.agents.join(", ")}.` : "This finds the AI tools on this machine, and gives each of them the hub. It is ticked once you start one.",
        command("hub install")),
      step("2", known.imported, "Bring in what you have",
        known.imported ? "Imported. Run it again in each project’s folder." : "Rules files, notes and other tools’ memories. Run it in a project’s folder.",
        command("hub import")),
      step("3", known.indexed, "Index your past sessions",
        known.indexed
          ? ["Search them in ", h("a", { href: to("sessions") }, "Sessions"), ". This adds any transcripts that are new."]
          : "Transcripts of Claude Code, Codex and Gemini CLI become searchable. They are scrubbed of secrets, and are never synced.",
        command("hub index --sessions")),
      step("4", known.memories > 0, "Save a first memory", "Tell an agent “remember that we use pnpm”, or write one yourself.",
        button([icon("plus"), "Add memory"], () => edit(), { kind: "primary" })),
      step("5", false, "See what it does", "The overview counts what reaches your agents. Each can be shut out of a project, or made to ask before it writes.",
        h(".actions", h("a.button", { href: to("overview") }, "Open Overview"), h("a.button", { href: to("agents") }, "Open Agents")))),
  ];
}
