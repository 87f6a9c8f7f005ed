// Plots what an anomaly broke: its variable's changes against those of a related one, or else against time.

import { h } from "../dom.js";
import { counted } from "../format.js";
import { plotLevels } from "./levels.js";
import { ANOMALY, COLOURS, EXPECTED, OTHER, anomalyMarker, canvas, padded, plain, plot } from "./plotly.js";

const MOST_RELATED = 3;
const MOST_DOTS = 2000;
const OUTER_SHARE = 0.02; // of the events at either end, which would squeeze the rest into a corner
const FEWEST_PLACES = 20;
const EVENTS_AROUND = 40;

/** row → change, over all entities of a type. */
function changesOf(history, type, variable) {
  const found = new Map();
  for (const { series } of history.types.get(type).values()) {
    const { rows = [], changes } = series.get(variable) ?? {};
    rows.forEach((row, index) => found.set(row, changes[index]));
  }
  return found;
}

/** A range that holds the bulk of the values, and all of the essential ones. */
function focus(values, essential) {
  const sorted = Float64Array.from(values).sort();
  const outer = Math.floor(OUTER_SHARE * sorted.length);
  const ends = [sorted[outer], sorted.at(-1 - outer), ...essential].filter(Number.isFinite);
  return padded(Math.min(...ends), Math.max(...ends));
}

/** The points that tell what is ordinary at `x`: the nearer half, and more where these stand in only a few places. */
function near(points, x) {
  const places = new Set();
  return points
    .toSorted((one, other) => Math.abs(one.x - x) - Math.abs(other.x - x))
    .filter((point, rank) => places.add(point.x).size <= FEWEST_PLACES || rank < points.length / 2);
}

/** Equal points become one larger dot. */
function dots(points, color) {
  const piles = [...Map.groupBy(points, ({ x, y }) => `${x} ${y}`).values()].slice(0, MOST_DOTS);
  return {
    mode: "markers",
    x: piles.map(([{ x }]) => x),
    y: piles.map(([{ y }]) => y),
    text: piles.map(({ length }) => counted(length, "event")),
    marker: { color, opacity: 0.5, size: piles.map(({ length }) => 6 + 1.5 * Math.log2(length)), line: { width: 0 } },
    hovertemplate: "%{x}, %{y}<br>%{text}<extra></extra>",
  };
}

function scatter(element, { history, anomaly, rows, xOf, yOf, xTitle }) {
  const [{ variable, observed, expected }] = anomaly.findings;
  const own = history.rowOf(anomaly.seq);
  const flagged = new Set(history.anomalies.map(({ seq }) => seq));
  const points = [...rows]
    .filter((row) => !flagged.has(history.seqs[row]))
    .sort((one, other) => Math.abs(one - own) - Math.abs(other - own))
    .map((row) => ({ x: xOf(row), y: yOf(row), alike: history.causes[row] === anomaly.cause }))
    .filter(({ x, y }) => Number.isFinite(x) && Number.isFinite(y));
  const [x, y, ordinary] = [xOf(own), Number(observed), expected?.map(Number) ?? []];
  const traces = [
    dots(
      points.filter(({ alike }) => !alike),
      OTHER,
    ),
    dots(
      points.filter(({ alike }) => alike),
      COLOURS[0],
    ),
    {
      mode: "lines+markers",
      x: ordinary.map(() => x),
      y: ordinary,
      line: { color: EXPECTED, width: 3 },
      marker: { symbol: "line-ew", size: 18, line: { color: EXPECTED, width: 3 } },
      hovertemplate: "expected: %{y}<extra></extra>",
    },
    {
      mode: "markers",
      x: [x],
      y: [y],
      marker: { ...anomalyMarker, size: 10 },
      hovertemplate: "observed: %{y}<extra></extra>",
    },
  ];
  const titled = (text, values, essential) => ({
    title: { text: plain(text) },
    range: focus(values, essential),
    automargin: true,
  });
  const nearby = near(points, x);
  const upright = {
    type: "line",
    x0: x,
    x1: x,
    yref: "paper",
    y0: 0,
    y1: 1,
    layer: "below",
    line: { color: ANOMALY, width: 1, dash: "dot" },
  };
  plot(element, traces, {
    xaxis: titled(
      xTitle,
      nearby.map((point) => point.x),
      [x],
    ),
    yaxis: {
      ...titled(
        `change of ${variable}`,
        nearby.map((point) => point.y),
        [y, ...ordinary],
      ),
      nticks: 7,
    },
    doubleClick: "autosize",
    shapes: Number.isFinite(x) ? [upright] : [],
  });
}

const figure = (title, signal, draw) =>
  h("figure", h("figcaption", h("h3", title)), canvas(title, signal, draw).element);

/** The figures that explain an anomaly whose event is in `history`. */
export function relationFigures(history, anomaly, signal) {
  const {
    type = "",
    findings: [{ variable, related = [] }],
  } = anomaly;
  const { unit, times } = history.clock;
  const changes = changesOf(history, type, variable);
  const common = { history, anomaly, yOf: (row) => changes.get(row) ?? 0 };

  const against = (name) =>
    figure(`${variable} against ${name}`, signal, (element) => {
      const others = changesOf(history, type, name);
      const rows = new Set([...changes.keys(), ...others.keys()]);
      scatter(element, { ...common, rows, xOf: (row) => others.get(row) ?? 0, xTitle: `change of ${name}` });
    });
  const alone = () =>
    figure(`Changes of ${variable}`, signal, (element) =>
      scatter(element, { ...common, rows: changes.keys(), xOf: (row) => times[row], xTitle: unit }),
    );
  return [
    related.length ? related.slice(0, MOST_RELATED).map(against) : alone(),
    levelFigure(history, anomaly, signal),
  ];
}

/** The stretch of time that holds the entity's events around an anomaly. */
export function rangeAround(history, anomaly) {
  const [{ times }, { rows }] = [history.clock, history.entityOf(anomaly)];
  const place = rows.indexOf(history.rowOf(anomaly.seq));
  const [from, to] = [rows[Math.max(0, place - EVENTS_AROUND)], rows[place + EVENTS_AROUND] ?? rows.at(-1)].map(
    (row) => times[row],
  );
  return [from, to > from ? to : from + 1];
}

function levelFigure(history, anomaly, signal) {
  const [{ variable }] = anomaly.findings;
  const entities = [{ name: anomaly.entity, colour: COLOURS[0], ...history.entityOf(anomaly) }];
  const range = rangeAround(history, anomaly);
  const xaxis = { range, fixedrange: true, title: { text: history.clock.unit }, automargin: true };
  return figure(`${variable} before and after`, signal, (element) =>
    plotLevels(element, { history, variable, entities, anomalies: [anomaly], range, xaxis }),
  );
}
