// A game's baselines.

import { get } from "../api.js";
import { h } from "../dom.js";
import { gamePath, linkTo } from "../links.js";
import { exportButton, pager } from "../parts/controls.js";
import { empty, heading, link, numberColumn, table, time } from "../parts/layout.js";

export async function baselinesPage({ query }, game) {
  const page = await get(gamePath(game, "baselines"), { cursor: query.cursor });
  const usage = (name) => h("small", "Start a session from it with ", h("code", `"baseline": ${JSON.stringify(name)}`));
  const columns = [
    { title: "Baseline", kind: "main", cell: ({ name }) => [h("b", name), usage(name)] },
    numberColumn("Version", (baseline) => baseline.version),
    numberColumn("Sessions", (baseline) => baseline.sessions.length),
    numberColumn("Events", (baseline) => baseline.events),
    { title: "Learned", kind: "minor", cell: (baseline) => time(baseline.created_at) },
    {
      title: "File",
      cell: ({ name }) => exportButton("Export", gamePath(game, "baselines", name, "file"), {}, `${name}.baseline.gz`),
    },
  ];
  const advice = empty(
    "A baseline lets a session be judged from its first event, so that a bug present from the start shows. To make one, open ",
    link(linkTo(game, "builds"), "a build"),
    " that you trust.",
  );
  return [
    heading(null, "Baselines"),
    h("div.card", page.items.length ? table(columns, page.items) : advice, pager(page)),
  ];
}
