// Keeps what a page shows up to date, until its signal says that the reader has left.

import { fill, h } from "./dom.js";
import { json } from "./format.js";

const LIST_SECONDS = 4;

/** Say something at the foot of the window; an empty text takes it away. */
export function notice(text) {
  document.getElementById("notice").textContent = text;
}

export async function poll(signal, seconds, refresh) {
  let failing = false;
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    if (signal.aborted) return;
    if (document.hidden) continue;
    const error = await refresh().then(
      () => null,
      (reason) => reason,
    );
    if (signal.aborted) return;
    if (error || failing) notice(error ? `Not up to date: ${error.message}. Trying again…` : "");
    failing = Boolean(error);
  }
}

/** An element that shows `render(await load())`, and shows it anew whenever what is loaded differs. */
export async function liveRegion(signal, load, render) {
  const region = h("div.stack");
  let shown;
  async function refresh() {
    const data = await load();
    if (shown !== (shown = json(data))) fill(region, render(data));
  }
  await refresh();
  poll(signal, LIST_SECONDS, refresh);
  return region;
}
