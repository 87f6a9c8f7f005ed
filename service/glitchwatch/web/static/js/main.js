// Shows the page that the address names.

import { Problem } from "./api.js";
import { fill, h } from "./dom.js";
import { ago, capital } from "./format.js";
import { apiKey, forgetKey } from "./keys.js";
import { here, linkTo } from "./links.js";
import { notice } from "./live.js";
import { anomalyPage } from "./pages/anomaly.js";
import { baselinesPage } from "./pages/baselines.js";
import { buildPage } from "./pages/build.js";
import { buildsPage } from "./pages/builds.js";
import { gamesPage } from "./pages/games.js";
import { incidentPage } from "./pages/incident.js";
import { incidentsPage } from "./pages/incidents.js";
import { sessionPage } from "./pages/session.js";
import { sessionsPage } from "./pages/sessions.js";
import { troublePage } from "./pages/trouble.js";
import { loadPlotly } from "./plots/plotly.js";

const SECTIONS = ["builds", "sessions", "incidents", "baselines"];

// A page takes {query, signal} and the names that stand for the stars, and gives its elements.
const ROUTES = new Map([
  ["", gamesPage],
  ["games", gamesPage],
  ["games/*", buildsPage],
  ["games/*/builds", buildsPage],
  ["games/*/builds/*", buildPage],
  ["games/*/sessions", sessionsPage],
  ["games/*/sessions/*", sessionPage],
  ["games/*/sessions/*/anomalies/*", anomalyPage],
  ["games/*/incidents", incidentsPage],
  ["games/*/incidents/*", incidentPage],
  ["games/*/baselines", baselinesPage],
]);

const main = document.getElementById("page");
const forgetButton = document.getElementById("forget-key");
let visit = new AbortController();
let shownPath = null;

function showSections(game, current = "builds") {
  const tab = (section) =>
    h("a", { href: linkTo(game, section), "aria-current": section === current && "page" }, capital(section));
  fill(document.getElementById("sections"), game && [h("strong", { title: game }, game), SECTIONS.map(tab)]);
}

/** Null for an address that was cut off within an escape. */
function namesIn(parts) {
  try {
    return parts.filter((_, index) => index % 2).map(decodeURIComponent);
  } catch {
    return null;
  }
}

async function contentOf(path, query, signal) {
  const parts = path.replace(/\/$/, "").split("/");
  const names = namesIn(parts);
  const page = names && ROUTES.get(parts.map((part, index) => (index % 2 ? "*" : part)).join("/"));
  showSections(page && names[0], parts[2]);
  if (!page) throw new Problem(404, "there is no page at this address");
  return page({ query, signal }, ...names);
}

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const { path, query } = here();
  const [first, moved] = [shownPath === null, path !== shownPath]; // a changed filter is no move
  shownPath = path;
  notice("");
  forgetButton.hidden = !apiKey();
  main.ariaBusy = "true";
  if (moved) fill(main, h("div.skeleton", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i")));

  const content = await contentOf(path, query, signal).catch((error) => troublePage(error, show));
  if (signal.aborted) return;
  fill(main, content);
  main.ariaBusy = "false";
  document.title = `${main.querySelector("h1").textContent} · Glitchwatch`;
  if (moved) scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? (moved && !first ? main : null))?.focus({ preventScroll: true });
}

forgetButton.addEventListener("click", () => {
  forgetKey();
  show();
});
document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", show);
setInterval(() => document.querySelectorAll("time").forEach((time) => fill(time, ago(time.dateTime))), 30_000);
show().then(loadPlotly); // while the reader looks at a list, so that the first plots need not wait for it
