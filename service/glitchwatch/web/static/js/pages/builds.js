// A game's builds, the newest first.

import { get } from "../api.js";
import { h } from "../dom.js";
import { gamePath, href, linkTo } from "../links.js";
import { liveRegion } from "../live.js";
import { pager } from "../parts/controls.js";
import { card, empty, heading, link, numberColumn, table, time } from "../parts/layout.js";
import { buildLink } from "../parts/lists.js";
import { badge, banner, verdictBar } from "../parts/verdicts.js";

function buildTable(game, builds) {
  function comparison(build) {
    const against = builds[builds.indexOf(build) + 1]?.build;
    const address = href(gamePath(game, "builds", build.build), { against });
    return against && h("a", { href: address, "aria-label": `Compare ${build.build} with ${against}` }, "Compare");
  }
  return table(
    [
      { title: "Verdict", cell: ({ verdict }) => badge(verdict) },
      { title: "Build", kind: "main", cell: ({ build, reason }) => [buildLink(game, build), h("small", reason)] },
      { title: "Sessions", kind: "minor", cell: verdictBar },
      numberColumn("Events", (build) => build.events),
      numberColumn("Anomalies", (build) => build.anomalies),
      { title: "Last event", kind: "minor", cell: (build) => time(build.updated_at) },
      { title: "With previous", kind: "minor", cell: comparison },
    ],
    builds,
  );
}

export async function buildsPage({ query, signal }, game) {
  function render(page) {
    const [latest] = page.items;
    if (!latest) {
      const sessions = link(linkTo(game, "sessions"), "See its sessions");
      return h(
        "div.card",
        empty(
          "No session of this game names a build. Send ",
          h("code", '"build"'),
          " with each session's first batch. ",
          sessions,
        ),
      );
    }
    const open = h("a.button", { href: linkTo(game, "builds", latest.build) }, `Latest build: ${latest.build} →`);
    return [!query.cursor && banner(latest, open), card("All builds", null, buildTable(game, page.items), pager(page))];
  }
  return [
    heading(null, "Builds"),
    await liveRegion(signal, () => get(gamePath(game, "builds"), { cursor: query.cursor }), render),
  ];
}
