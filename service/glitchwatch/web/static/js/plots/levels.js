// Plots one variable's levels over time, with its anomalies marked.

import { entityName, number } from "../format.js";
import { stepLine } from "./lines.js";
import { ANOMALY, anomalyMarker, padded, plain, plot } from "./plotly.js";

const MOST_MARKS = 300;
const SPIKE_SHARE = 0.01;
const SPIKE_HEIGHT = 20; // times the span of all other levels

/** A message in lines short enough for a tooltip. */
const wrapped = (text) =>
  text
    .match(/\S.{0,60}(?=\s|$)|\S{1,60}/gs)
    .map(plain)
    .join("<br>");

/** The range of levels without spikes that would flatten all else, as an overflow does. Null if there are none. */
function withoutSpikes(lines) {
  const levels = Float64Array.from(lines.flatMap(({ y }) => y).filter(Number.isFinite)).sort();
  const outer = Math.floor(SPIKE_SHARE * levels.length);
  const [low, high] = [levels[outer], levels.at(-1 - outer)];
  const reach = SPIKE_HEIGHT * (high - low);
  const kept = levels.filter((level) => low - reach <= level && level <= high + reach);
  return reach > 0 && kept.length < levels.length ? padded(kept[0], kept.at(-1)) : null;
}

/** One that is off the scale stands at the edge, as an arrow with its level. */
function marks(history, variable, anomalies, [from, to], scale) {
  const { times } = history.clock;
  const placed = anomalies
    .map((anomaly) => ({ anomaly, row: history.rowOf(anomaly.seq) }))
    .filter(({ row }) => from <= times[row] && times[row] <= to)
    .sort((one, other) => other.anomaly.score - one.anomaly.score)
    .slice(0, MOST_MARKS);
  const levels = placed.map(({ anomaly, row }) => history.entityOf(anomaly).series.get(variable)?.levelAt(row) ?? 0);
  const [low, high] = scale ?? [-Infinity, Infinity];
  const symbol = levels.map((level) =>
    level > high ? "triangle-up" : level < low ? "triangle-down" : anomalyMarker.symbol,
  );
  return {
    mode: "markers+text",
    x: placed.map(({ row }) => times[row]),
    y: levels.map((level) => Math.min(Math.max(level, low), high)),
    text: levels.map((level) => (low <= level && level <= high ? "" : `  ${number(level)}`)),
    textposition: "middle right",
    textfont: { color: ANOMALY },
    hovertext: placed.map(({ anomaly }) => wrapped(`${entityName(anomaly.entity)}: ${anomaly.findings[0].message}`)),
    customdata: placed.map(({ anomaly }) => anomaly.seq),
    hoverinfo: "text",
    marker: { ...anomalyMarker, symbol },
    cliponaxis: false,
  };
}

/** `entities` are {name, colour, rows, series}. */
export function plotLevels(element, { history, variable, entities, anomalies, range, ...layout }) {
  const { unit, times } = history.clock;
  const lines = entities
    .filter(({ series }) => series.has(variable))
    .map(({ name, colour, series }) => ({
      ...stepLine(series.get(variable), times, range, times.at(-1)),
      mode: "lines",
      name: plain(entityName(name)),
      line: { color: colour, width: 1.5, shape: "hv" },
      hovertemplate: `%{fullData.name}: %{y}<br>${unit} %{x}<extra></extra>`,
    }));
  const scale = withoutSpikes(lines);
  const traces = [...lines, marks(history, variable, anomalies, range, scale)];
  return plot(element, traces, {
    xaxis: { range: [...range] },
    yaxis: { fixedrange: true, range: scale, autorange: !scale },
    ...layout,
  });
}
