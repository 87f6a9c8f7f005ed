// What stands in for a page that could not be loaded.

import { Problem } from "../api.js";
import { h } from "../dom.js";
import { capital } from "../format.js";
import { apiKey, keepKey } from "../keys.js";
import { button, field } from "../parts/controls.js";

const TITLES = { 0: "No connection", 403: "Not allowed", 404: "Not found" };

function keyForm(retry) {
  const key = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "off",
    pattern: "\\s*[!-~]+\\s*",
  });
  const remember = h("input", { type: "checkbox" });
  function submit(event) {
    event.preventDefault();
    keepKey(key.value.trim(), remember.checked);
    retry();
  }
  const keep = h("label.check", remember, "Remember it in this browser");
  return h("form", { submit }, field("API key", key), keep, h("button.primary", "Continue"));
}

export function troublePage(error, retry) {
  if (!(error instanceof Problem)) console.error(error);
  if (error.status === 401) {
    const scopes = h("p", "A read key shows everything. Triage and making baselines need an admin key.");
    const refused = apiKey() && h("p.outcome.fail", { role: "alert" }, "The service does not know that key.");
    return h("section.card.solo", h("h1", "This service needs a key"), scopes, keyForm(retry), refused);
  }
  return h(
    "section.card.solo",
    h("h1", TITLES[error.status] ?? "This page could not be loaded"),
    h("p", { role: "alert" }, `${capital(error.message)}.`),
    error.status === 403 && apiKey()
      ? keyForm(retry)
      : h("div.actions", button("Try again", retry, { class: "primary" }), h("a.button", { href: "#/" }, "All games")),
  );
}
