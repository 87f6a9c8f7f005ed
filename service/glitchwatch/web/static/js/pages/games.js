// All games, each with its latest verdict; or, before there is one, how to send the first events.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { apiKey } from "../keys.js";
import { gamePath, linkTo } from "../links.js";
import { liveRegion } from "../live.js";
import { button, pager } from "../parts/controls.js";
import { heading, time } from "../parts/layout.js";
import { badge, verdictBar } from "../parts/verdicts.js";

const PAGE = 24;

function firstCommand() {
  const url = new URL("v1/games/my-game/sessions/first/events", location.href);
  return [
    `curl ${url} \\`,
    apiKey() && '  -H "Authorization: Bearer $GLITCHWATCH_API_KEY" \\',
    "  -H 'Content-Type: application/json' \\",
    `  -d '{"build": "0.1", "events": [`,
    '        {"tick": 1, "entity": "p1", "values": {"gold": 100}},',
    '        {"tick": 2, "entity": "p1", "values": {"gold": 80}},',
    `        {"tick": 3, "entity": "p1", "values": {"gold": "NaN"}}]}'`,
  ]
    .filter(Boolean)
    .join("\n");
}

function welcome() {
  const command = firstCommand();
  const copy = ({ target }) => navigator.clipboard.writeText(command).then(() => fill(target, "Copied"));
  return h(
    "section.card.solo.wide",
    h("h1", "Send your first events"),
    h(
      "p",
      "Games and sessions come into being with their first batch. This one ends in a bug, so you will have something to look at.",
    ),
    h("pre", { tabindex: 0 }, command),
    h(
      "div.actions",
      navigator.clipboard && button("Copy command", copy, { class: "primary" }),
      h("span.live", "Waiting for events"),
    ),
    h(
      "p",
      "For a tour with a recording of a real game, run ",
      h("code", "glitchwatch demo"),
      ". Every route is in ",
      h("a", { href: "openapi.yaml" }, "openapi.yaml"),
      ".",
    ),
  );
}

/** The newest build; or the newest session, where sessions name no build. */
async function latestOf({ game }) {
  const newest = async (list) => (await get(gamePath(game, list), { limit: 1 })).items[0];
  return { game, latest: (await newest("builds")) ?? (await newest("sessions")) };
}

function tile({ game, latest }) {
  const isBuild = latest && !latest.session;
  return h(
    "a.card.tile",
    { href: linkTo(game, isBuild ? "builds" : "sessions") },
    h("div", h("h2", game), latest && badge(latest.verdict)),
    h("p", latest?.reason ?? "No sessions are kept."),
    isBuild && verdictBar(latest),
    latest &&
      h("small", isBuild ? `Build ${latest.build}` : `Session ${latest.session}`, " · ", time(latest.updated_at)),
  );
}

export function gamesPage({ query, signal }) {
  async function load() {
    const page = await get("games", { cursor: query.cursor, limit: PAGE });
    return { ...page, items: await Promise.all(page.items.map(latestOf)) };
  }
  return liveRegion(signal, load, (page) =>
    page.items.length ? [heading(null, "Games"), h("div.tiles", page.items.map(tile)), pager(page)] : welcome(),
  );
}
