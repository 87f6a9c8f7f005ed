// The tables of sessions and of incidents, which several pages show.

import { h } from "../dom.js";
import { qualified, words } from "../format.js";
import { linkTo } from "../links.js";
import { link, numberColumn, table, time } from "./layout.js";
import { badge, statusBadge } from "./verdicts.js";

export const buildLink = (game, build) => build && link(linkTo(game, "builds", build), build);

export const incidentTitle = ({ type, variable, kind, cause }) =>
  `${qualified(type, variable)}: ${words(kind)}${cause ? ` on ${cause}` : ""}`;

export const sessionTable = (game, sessions) =>
  table(
    [
      { title: "Verdict", cell: ({ verdict }) => badge(verdict) },
      {
        title: "Session",
        kind: "main",
        cell: ({ session, reason }) => [link(linkTo(game, "sessions", session), session), h("small", reason)],
      },
      { title: "Build", kind: "minor name", cell: ({ build }) => buildLink(game, build) },
      numberColumn("Events", (session) => session.events),
      numberColumn("Anomalies", (session) => session.anomalies),
      { title: "State", kind: "minor", cell: ({ state, outcome }) => outcome ?? state },
      { title: "Last event", kind: "minor", cell: (session) => time(session.updated_at) },
    ],
    sessions,
  );

export const incidentColumn = (game) => ({
  title: "Incident",
  kind: "main",
  cell: (incident) => [
    link(linkTo(game, "incidents", incident.id), incidentTitle(incident)),
    h("small", incident.message),
  ],
});

export const incidentTable = (game, incidents, ...moreColumns) =>
  table(
    [
      { title: "Severity", cell: ({ severity }) => badge(severity) },
      incidentColumn(game),
      numberColumn("Anomalies", (incident) => incident.count),
      numberColumn("Sessions", (incident) => incident.sessions),
      ...moreColumns,
      { title: "Status", kind: "minor", cell: statusBadge },
    ],
    incidents,
  );
