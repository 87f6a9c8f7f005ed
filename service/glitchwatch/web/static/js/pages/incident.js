// One incident: what it is, its examples, and triage.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { number, span } from "../format.js";
import { gamePath, linkTo } from "../links.js";
import { eventTable, findingFacts, moment } from "../parts/evidence.js";
import { asCode, card, empty, facts, figures, heading, link, time } from "../parts/layout.js";
import { buildLink, incidentTitle } from "../parts/lists.js";
import { triageForm } from "../parts/triage.js";
import { banner, statusBadge } from "../parts/verdicts.js";

function summary(game, incident) {
  const { count, counted, severity, message } = incident;
  return [
    banner({ verdict: severity, reason: message }, statusBadge(incident)),
    figures(
      ["Anomalies", count],
      ["Not excused", counted < count && number(counted)],
      ["Sessions", incident.sessions],
      ["Failed by it", incident.failed_sessions],
      ["Sizes", incident.sizes?.some(Boolean) && span(incident.sizes)],
      ["First build", buildLink(game, incident.first_build)],
      ["Last build", buildLink(game, incident.last_build)],
      ["Last seen", time(incident.last_seen)],
    ),
  ];
}

function example(game, { session, build, meta, anomaly, events }, index) {
  const [finding] = anomaly.findings;
  const title = [h("b", session), h("small", `${moment(anomaly)} · score ${anomaly.score.toFixed(2)}`)];
  const explanation = link(linkTo(game, "sessions", session, "anomalies", anomaly.seq), "Explain with plots →");
  const reproduction = facts(
    ...findingFacts(finding),
    ["Session", link(linkTo(game, "sessions", session), session)],
    ["Build", buildLink(game, build)],
    ["Meta", asCode(meta)],
    ["Context", asCode(anomaly.context)],
  );
  const body = h("div.padded", h("p", finding.message, " ", explanation), reproduction);
  return h("details.example", { open: index === 0 }, h("summary", title), body, eventTable(events, anomaly));
}

export async function incidentPage(_, game, id) {
  const [incident, { items: examples }] = await Promise.all([
    get(gamePath(game, "incidents", id)),
    get(gamePath(game, "incidents", id, "examples")),
  ]);
  const top = h("div.stack", summary(game, incident));
  const shown = examples.map((one, index) => example(game, one, index));
  return [
    heading(link(linkTo(game, "incidents"), "Incidents"), incidentTitle(incident)),
    top,
    h(
      "div.columns",
      card("Examples", h("small", "the worst first"), shown.length ? shown : empty("No example is kept.")),
      card(
        "Triage",
        null,
        triageForm(game, incident, (triaged) => fill(top, summary(game, triaged))),
      ),
    ),
  ];
}
