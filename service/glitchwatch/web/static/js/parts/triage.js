// The form with which people decide about an incident.

import { send } from "../api.js";
import { h } from "../dom.js";
import { gamePath } from "../links.js";
import { actionForm, field } from "./controls.js";

const DECISIONS = [
  ["confirmed", "Confirm", "A real bug. Even one such anomaly fails its session and build."],
  ["expected", "Mark expected", "Honest play. Verdicts leave it out, unless it grows beyond the sizes below."],
  ["resolved", "Resolve", "Fixed. It reopens if a later build shows it."],
  ["open", "Leave open", "Undecided. It counts by its strength and number."],
];

/** `saved` is called with the incident as each decision leaves it. */
export function triageForm(game, incident, saved) {
  const bound = (name) => h("input", { name, type: "number", step: "any", placeholder: "automatic" });
  const [low, high] = [bound("low"), bound("high")];
  const decisions = DECISIONS.map(([value, text, meaning]) => [h("button", { value }, text), h("small", meaning)]);

  function reflect({ status, range }) {
    [low.value, high.value] = range ?? ["", ""];
    for (const [choice] of decisions) choice.ariaPressed = String(choice.value === status);
  }

  async function save({ note }, { value: status }) {
    const change = { note, ...(status && { status }) };
    if (status === "expected" && (low.value || high.value)) {
      if (!low.value || !high.value) throw new Error("give both ends of the expected sizes, or neither");
      change.range = [low.valueAsNumber, high.valueAsNumber];
    }
    const triaged = await send("PATCH", gamePath(game, "incidents", incident.id), change);
    reflect(triaged);
    saved(triaged);
    return status ? `Now ${status}. Session and build verdicts follow at once.` : "The note is saved.";
  }

  // Enter in a field presses the form's first button, which here would confirm the incident.
  function keydown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    decisions.find(([choice]) => choice.value === "expected")[0].click();
  }

  reflect(incident);
  return actionForm(
    save,
    h("div.decisions", decisions),
    h("div.pair", { keydown }, field("Expected sizes from", low), field("to", high)),
    field("Note", h("textarea", { name: "note", rows: 3, maxlength: 4000 }, incident.note)),
    h("div", h("button", "Save note")),
  );
}
