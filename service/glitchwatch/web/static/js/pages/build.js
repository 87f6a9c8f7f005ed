// One build: its verdict, its incidents and its worst sessions, alone or compared with another build.

import { get, getAll } from "../api.js";
import { h } from "../dom.js";
import { number, perThousand, qualified } from "../format.js";
import { gamePath, href, linkTo } from "../links.js";
import { liveRegion } from "../live.js";
import { baselineDialog } from "../parts/baseline-dialog.js";
import { filter } from "../parts/controls.js";
import { card, empty, figures, heading, link, numberColumn, table, time } from "../parts/layout.js";
import { buildLink, incidentTable, sessionTable } from "../parts/lists.js";
import { VERDICTS, badge, banner, verdictBar } from "../parts/verdicts.js";

const SHORT_LIST = 8;
const GROUPS = {
  new: ["New incidents", (other) => (other ? `not seen in ${other}` : "compare builds to tell these from old ones")],
  regressed: [
    "Regressed",
    (other) => `back after being resolved${other ? `, or far more frequent than in ${other}` : ""}`,
  ],
  known: ["Known", (other) => `expected${other ? `, or also seen in ${other}` : ""}`],
  gone: ["Gone", (other) => `seen only in ${other}`],
};

const overview = (build) =>
  figures(
    ["Sessions", build.sessions],
    ["By verdict", verdictBar(build)],
    ["Events", build.events],
    ["Anomalies", build.anomalies],
    ["Still open", build.open_sessions || null],
    ["Crashed", build.crashed_sessions || null],
    ["Last event", time(build.updated_at)],
  );

const sideBySide = (game, builds) =>
  table(
    [
      { title: "Verdict", cell: ({ verdict }) => badge(verdict) },
      { title: "Build", kind: "main", cell: ({ build }) => buildLink(game, build) },
      { title: "Sessions", kind: "minor", cell: verdictBar },
      numberColumn("Crashed", (build) => build.crashed_sessions),
      numberColumn("Events", (build) => build.events),
      numberColumn("Anomalies", (build) => build.anomalies),
      numberColumn("Per 1,000 events", (build) => perThousand(build.anomalies, build.events), ""),
    ],
    builds,
  );

function incidentGroup(game, { build, against, incidents }, group) {
  const [[title, meaning], found] = [GROUPS[group], incidents[group]];
  if (!found.length) return group === "new" && card(title, null, empty("None."));
  const all = href(gamePath(game, "incidents"), { build: group === "gone" ? against : build });
  const more =
    found.length > SHORT_LIST && h("p.pager", link(all, `${number(found.length - SHORT_LIST)} less severe →`));
  return card(
    title,
    h("small", `${number(found.length)} · ${meaning(against)}`),
    incidentTable(game, found.slice(0, SHORT_LIST)),
    more,
  );
}

function missingVariables({ against, missing_variables: missing }) {
  const names = missing.map(({ type, variable }) => h("code", qualified(type, variable)));
  const meaning = h("small", `most sessions of ${against} sent them`);
  return missing.length > 0 && card("Variables that stopped arriving", meaning, h("p.padded.actions", names));
}

async function worstSessions(game, { build, verdicts }) {
  const worst = [];
  for (const verdict of VERDICTS) {
    if (!verdicts[verdict] || worst.length === SHORT_LIST) continue;
    worst.push(...(await get(gamePath(game, "sessions"), { build, verdict, limit: SHORT_LIST - worst.length })).items);
  }
  return worst;
}

export async function buildPage({ query: { against }, signal }, game, name) {
  async function load() {
    const [build, other] = await Promise.all([
      get(gamePath(game, "builds", name), { against }),
      against && get(gamePath(game, "builds", against)),
    ]);
    return { build, other, sessions: await worstSessions(game, build) };
  }

  function render({ build, other, sessions }) {
    const all = link(href(gamePath(game, "sessions"), { build: name }), "All sessions →");
    return [
      banner(build),
      other ? card("Comparison", null, sideBySide(game, [build, other])) : overview(build),
      missingVariables(build),
      Object.keys(GROUPS).map((group) => incidentGroup(game, build, group)),
      card("Worst sessions", all, sessions.length ? sessionTable(game, sessions) : empty("Its sessions have expired.")),
    ];
  }

  const [builds, body] = await Promise.all([getAll(gamePath(game, "builds")), liveRegion(signal, load, render)]);
  const others = builds.map(({ build }) => build).filter((build) => build !== name);
  const comparing = others.length > 0 && filter("against", others, { label: "Compare with", none: "No other build" });
  return [
    heading(link(linkTo(game, "builds"), "Builds"), `Build ${name}`, comparing, baselineDialog(game, name)),
    body,
  ];
}
