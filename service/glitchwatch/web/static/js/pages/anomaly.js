// One anomaly: why it is one, the relation that it broke, and what is needed to reproduce it.

import { Problem, get } from "../api.js";
import { h } from "../dom.js";
import { entityName, qualified, words } from "../format.js";
import { gamePath, href, linkTo } from "../links.js";
import { eventTable, findingFacts, moment } from "../parts/evidence.js";
import { asCode, card, empty, facts, figures, heading, link, table } from "../parts/layout.js";
import { buildLink, incidentTitle } from "../parts/lists.js";
import { banner } from "../parts/verdicts.js";
import { historyOf } from "../plots/loading.js";
import { loadPlotly } from "../plots/plotly.js";
import { rangeAround, relationFigures } from "../plots/relation.js";

const [EVENTS_BEFORE, EVENTS_AFTER] = [6, 3];

/** Fetched anew, since the history keeps only what plots need. */
async function ownEvents(path, history, anomaly) {
  const { rows } = history.entityOf(anomaly);
  const place = rows.indexOf(history.rowOf(anomaly.seq));
  const first = Math.max(0, place - EVENTS_BEFORE);
  const { type = "", entity = "" } = anomaly;
  const query = { type, entity, from_seq: history.seqs[rows[first]], limit: place - first + 1 + EVENTS_AFTER };
  return (await get(path, query)).items;
}

function legend({ cause, findings: [{ expected }] }) {
  const item = (look, text) => h("span", h(`i.${look}`), text);
  const ordinary = cause
    ? [item("dot", `events of ${cause}`), item("dot.other", "other causes")]
    : item("dot", "ordinary events");
  return h(
    "div.legend",
    h(
      "div",
      ordinary,
      expected && item("expected-range", "expected"),
      item("diamond", "this anomaly"),
      h("small", "double-click to see all"),
    ),
  );
}

function otherFindings({ findings: [, ...others] }) {
  const columns = [
    { title: "Finding", kind: "main", cell: ({ message }) => message },
    { title: "Kind", kind: "minor", cell: ({ kind }) => words(kind) },
    { title: "Detector", kind: "minor", cell: ({ detector }) => detector },
  ];
  return others.length > 0 && card("Also found in this event", null, table(columns, others));
}

export async function anomalyPage({ signal }, game, name, seq) {
  const path = (...rest) => gamePath(game, "sessions", name, ...rest);
  loadPlotly();
  // One after the other, so that the session's count of events takes in the anomaly.
  const [anomaly] = (await get(path("anomalies"), { from_seq: seq, limit: 1 })).items;
  if (anomaly?.seq !== Number(seq)) throw new Problem(404, `session ${name} keeps no anomaly at event ${seq}`);
  const session = await get(path());
  const history = await historyOf(session);
  const [finding] = anomaly.findings;
  const entity = entityName(anomaly.entity);

  const kept = history.rowOf(anomaly.seq) !== undefined;
  const [from, to] = kept ? rangeAround(history, anomaly) : [];
  const events = kept ? await ownEvents(path("events"), history, anomaly) : [anomaly];
  const plots = kept
    ? h("div.relations", relationFigures(history, anomaly, signal))
    : empty("The session no longer keeps the events of that time.");
  return [
    heading(
      [link(linkTo(game, "sessions"), "Sessions"), " / ", link(href(path()), name)],
      `${incidentTitle({ ...anomaly, ...finding })} at ${moment(anomaly)}`,
      kept && h("a.button", { href: href(path(), { entity: anomaly.entity ?? "", from, to }) }, "Show in timeline"),
      h("a.button.primary", { href: linkTo(game, "incidents", anomaly.incident) }, "Triage its incident"),
    ),
    banner({ verdict: "anomaly", reason: finding.message }),
    figures(
      ...findingFacts(finding),
      ["Score", anomaly.score.toFixed(2)],
      ["Entity", qualified(anomaly.type, entity)],
      ["Detector", finding.detector],
    ),
    card("What it broke", kept && legend(anomaly), plots),
    otherFindings(anomaly),
    card(
      `Events of ${entity} around it`,
      facts(
        ["Build", buildLink(game, session.build)],
        ["Meta", asCode(session.meta)],
        ["Context", asCode(anomaly.context)],
      ),
      eventTable(events, anomaly),
    ),
  ];
}
