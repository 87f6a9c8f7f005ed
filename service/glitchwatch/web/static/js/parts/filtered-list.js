// A page that lists a game's sessions or incidents, with filters and paging that the address keeps.

import { get, getAll } from "../api.js";
import { h } from "../dom.js";
import { capital } from "../format.js";
import { gamePath } from "../links.js";
import { liveRegion } from "../live.js";
import { filter, pager } from "./controls.js";
import { empty, heading } from "./layout.js";

/** `filters` gives the choices of each query parameter besides `build`. */
export async function filteredList({ query, signal }, game, list, filters, tableOf) {
  const nothing = Object.keys(query).length ? `No ${list} match these filters.` : `This game has no ${list}.`;
  const render = (page) => h("div.card", page.items.length ? tableOf(page.items) : empty(nothing), pager(page));
  const [builds, body] = await Promise.all([
    getAll(gamePath(game, "builds")),
    liveRegion(signal, () => get(gamePath(game, list), query), render),
  ]);
  const choices = Object.entries({ build: builds.map(({ build }) => build), ...filters });
  return [
    heading(
      null,
      capital(list),
      choices.map(([name, values]) => filter(name, values)),
    ),
    body,
  ];
}
