import { to } from "../address.js";
import { call } from "../api.js";
import { listing } from "../listing.js";
import { empty, heading, tabs } from "../widgets.js";

export default async function archive(query, signal) {
  const forgotten = query.show === "forgotten";
  const fixed = forgotten ? { forgotten: true, include_inactive: true } : { only_inactive: true };
  const nothing = empty("archive", `Nothing is ${forgotten ? "forgotten" : "archived"}`, "What was put away, has expired or was superseded is kept here, with its history.");
  return [
    heading("Archive", "Out of your agents’ way, but not lost. Restore it, or erase it for good."),
    tabs("Archive", [["", "Archived or ended"], ["forgotten", "Forgotten"]], forgotten ? "forgotten" : "", (show) => to("archive", { show })),
    await listing(query, signal, call("overview"), { fixed, actions: ["restore", "erase"], nothing }),
  ];
}
