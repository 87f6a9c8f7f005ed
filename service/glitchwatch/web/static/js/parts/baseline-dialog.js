// Learns a baseline from a build.

import { send } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { gamePath } from "../links.js";
import { actionForm, button, field } from "./controls.js";

/** A button, and the dialog that it opens. */
export function baselineDialog(game, build) {
  async function learn({ name }) {
    const { version, events, sessions } = await send("PUT", gamePath(game, "baselines", name), { build });
    return `Version ${version} of ${name} was learned from ${counted(events, "event")} of ${counted(sessions.length, "session")}.`;
  }

  const name = h("input", {
    name: "name",
    value: build.replaceAll("/", "-"),
    required: true,
    pattern: "[^\\/]+",
    title: "Without a slash",
  });
  const dialog = h(
    "dialog.card",
    { "aria-label": "Make a baseline" },
    h("header", h("h2", "Make a baseline")),
    actionForm(
      learn,
      h(
        "p",
        "Sessions that name a baseline are judged against it from their first event. Whatever this build does will count as normal, so choose one that you trust.",
      ),
      field("Name", name),
      h(
        "div.actions",
        h("button.primary", "Learn baseline"),
        button("Close", () => dialog.close()),
      ),
    ),
  );
  return [button("Make baseline…", () => dialog.showModal()), dialog];
}
