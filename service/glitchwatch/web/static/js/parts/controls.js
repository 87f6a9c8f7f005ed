// Buttons, filters and paging.

import { download } from "../api.js";
import { h } from "../dom.js";
import { capital } from "../format.js";
import { here, hereWith } from "../links.js";
import { notice } from "../live.js";
import { link } from "./layout.js";

export const button = (text, click, attributes) => h("button", { type: "button", click, ...attributes }, text);

/** `choices` are [value, text] pairs. */
export function select(label, choices, chosen, choose) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  const id = `choose-${label.toLowerCase().replaceAll(" ", "-")}`;
  const change = (event) => choose(event.target.value);
  return h("span.choice", h("label", { for: id }, label), h("select", { id, change }, options));
}

/** A choice that is kept in the address, as the query parameter `name`. */
export function filter(name, values, { label = capital(name), none = "All" } = {}) {
  const chosen = here().query[name] ?? "";
  const choices = [...new Set(["", ...values, chosen])].map((value) => [value, value || none]);
  return select(label, choices, chosen, (value) => location.replace(hereWith({ [name]: value || null, cursor: null })));
}

export function pager({ next_cursor: next }) {
  const first = here().query.cursor && link(hereWith({ cursor: null }), "← First page");
  return first || next
    ? h("nav.pager", { "aria-label": "Pages" }, first, next && link(hereWith({ cursor: next }), "Next page →"))
    : null;
}

export const exportButton = (text, path, query, name) =>
  button(text, () =>
    download(path, query, name).then(
      () => notice(""),
      (error) => notice(`Not exported: ${error.message}.`),
    ),
  );

/** A form that runs `act(fields, pressedButton)`, one at a time, and shows what that returns or why it failed. */
export function actionForm(act, ...body) {
  const outcome = h("p.outcome", { role: "status" });
  async function submit(event) {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    outcome.className = "outcome";
    outcome.textContent = "Saving…";
    try {
      outcome.textContent = await act(Object.fromEntries(new FormData(form)), event.submitter);
      outcome.classList.add("pass");
    } catch (error) {
      outcome.textContent = `Not saved: ${error.message}.`;
      outcome.classList.add("fail");
    }
    form.ariaBusy = "false";
  }
  const form = h("form.padded", { submit }, body, outcome);
  return form;
}

export const field = (label, control) => h("label.field", h("span", label), control);
