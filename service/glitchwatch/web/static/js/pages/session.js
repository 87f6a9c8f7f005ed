// One session: its verdict, its timeline and its anomalies, followed live while it is open.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { json } from "../format.js";
import { gamePath, linkTo } from "../links.js";
import { poll } from "../live.js";
import { anomalyList } from "../parts/anomaly-list.js";
import { exportButton } from "../parts/controls.js";
import { asCode, card, facts, heading, link, numberColumn, table, time } from "../parts/layout.js";
import { buildLink, incidentColumn } from "../parts/lists.js";
import { badge, banner } from "../parts/verdicts.js";
import { historyOf } from "../plots/loading.js";
import { loadPlotly } from "../plots/plotly.js";
import { Timeline } from "../plots/timeline.js";

const LIVE_SECONDS = 1.5;

function summary(session) {
  const { game, state, baseline } = session;
  return [
    banner(session),
    facts(
      ["State", state === "open" ? h("span.live", "live") : (session.outcome ?? state)],
      ["Events", session.events],
      ["Anomalies", session.anomalies],
      ["Build", buildLink(game, session.build)],
      ["Profile", session.profile],
      ["Baseline", baseline && `${baseline}, version ${session.baseline_version}`],
      ["Last event", time(session.updated_at)],
      ["Meta", asCode(session.meta)],
    ),
  ];
}

function incidentsOf({ game, incidents }) {
  const columns = [
    incidentColumn(game),
    numberColumn("Anomalies", (incident) => incident.count, ""),
    { title: "Fails the session", kind: "minor", cell: ({ fails }) => (fails ? h("b", "yes") : "no") },
    { title: "Status", kind: "minor", cell: ({ status }) => badge(status) },
  ];
  return incidents.length > 0 && card("Incidents", null, table(columns, incidents));
}

function exports(game, name) {
  const file = (text, list, format, suffix) =>
    exportButton(text, gamePath(game, "sessions", name, list), { format }, name + suffix);
  return [
    h("small", "Export"),
    h(
      "span.group",
      file("Anomalies CSV", "anomalies", "csv", "-anomalies.csv"),
      file("Anomalies JSONL", "anomalies", "jsonl", "-anomalies.jsonl"),
      file("Trace", "events", "jsonl", ".jsonl"),
    ),
  ];
}

export async function sessionPage({ signal }, game, name) {
  const addressOf = ({ seq }) => linkTo(game, "sessions", name, "anomalies", seq);
  const [top, incidents, list] = [h("div.stack"), h("div"), anomalyList(addressOf)];
  const timeline = new Timeline(signal, { open: (seq) => location.assign(addressOf({ seq })), inView: list.show });
  let shown = null;

  async function refresh() {
    const session = await get(gamePath(game, "sessions", name));
    if (json(session) === json(shown)) return;
    const history = await historyOf(session);
    shown = session;
    fill(top, summary(session));
    fill(incidents, incidentsOf(session));
    timeline.show(history);
  }

  loadPlotly();
  await refresh();
  poll(signal, LIVE_SECONDS, async () => shown.state !== "closed" && refresh());
  return [
    heading(link(linkTo(game, "sessions"), "Sessions"), name, exports(game, name)),
    top,
    h("div.columns.list-first", list.element, timeline.element),
    incidents,
  ];
}
