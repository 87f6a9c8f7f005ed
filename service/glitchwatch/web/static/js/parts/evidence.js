// What an anomaly was, and the events around it.

import { h } from "../dom.js";
import { entityName, number, signed, span } from "../format.js";
import { table } from "./layout.js";

const numbersOf = (event) => new Map(Object.entries(event.values ?? event.changes ?? {}));

export const moment = ({ tick, seq }) => (tick === undefined ? `event ${number(seq)}` : `tick ${number(tick)}`);

/** [label, value] pairs. */
export const findingFacts = ({ observed, expected }) => [
  [typeof observed === "string" ? "Observed" : "Observed change", signed(observed)],
  ["Expected change", expected && span(expected)],
];

/** Each event's numbers, and the names of those that moved since its entity's last event. */
function withMoves(events) {
  const latest = new Map();
  return events.map((event) => {
    const key = JSON.stringify([event.type, event.entity]);
    const [before, numbers] = [latest.get(key) ?? new Map(), numbersOf(event)];
    const moves = ([name, value]) => (event.changes ? value !== 0 : before.has(name) && before.get(name) !== value);
    latest.set(key, event.despawn ? null : event.changes ? before : new Map([...before, ...numbers]));
    return { ...event, numbers, moved: new Set([...numbers].filter(moves).map(([name]) => name)) };
  });
}

/** Events as they were sent. The variables of the anomaly's findings come first, and then those that moved. */
export function eventTable(events, anomaly) {
  const rows = withMoves(events);
  const sent = new Set(rows.flatMap((row) => [...row.numbers.keys()]));
  const blamed = anomaly.findings.flatMap(({ variable, related = [] }) => [variable, ...related]);
  const variables = new Set([...blamed, ...rows.flatMap((row) => [...row.moved]), ...sent]);
  const remarks = (row) => [row.cause, row.resync && "resync", row.despawn && "despawn"].filter(Boolean).join(", ");

  const variableColumn = (name) => ({
    title: h("span.variable", name),
    kind: "number",
    cell(row) {
      if (!row.numbers.has(name)) return null;
      const culprit = row.seq === anomaly.seq && name === anomaly.findings[0].variable;
      return h(
        culprit ? "mark" : row.moved.has(name) ? "b" : "span",
        (row.changes ? signed : number)(row.numbers.get(name)),
      );
    },
  });
  const columns = [
    { title: "Event", kind: "number", cell: ({ seq }) => number(seq) },
    rows.some((row) => "tick" in row) && { title: "Tick", kind: "number", cell: ({ tick = "" }) => number(tick) },
    { title: "Entity", cell: ({ entity }) => entityName(entity) },
    rows.some(remarks) && { title: "Cause, flags", cell: remarks },
    ...[...variables].map(variableColumn),
  ];
  const element = table(columns.filter(Boolean), rows);
  element.classList.add("events");
  element.querySelectorAll("tbody tr")[rows.findIndex((row) => row.seq === anomaly.seq)]?.classList.add("culprit");
  return element;
}
