// Turns a series into the points of a stepped line, with no more of them than a screen can show.

import { bisect } from "./history.js";

const COLUMNS = 400;

/** Of each column's points, the lowest, the highest and the last: a spike of one event is never lost. */
function thinned({ rows, levels }, times, first, end, [from, to]) {
  const kept = [];
  const columnOf = (index) => Math.floor(((times[rows[index]] - from) / (to - from)) * COLUMNS);
  for (let index = first; index < end;) {
    let [lowest, highest] = [index, index];
    for (const column = columnOf(index); index < end && columnOf(index) === column; index++) {
      if (levels[index] < levels[lowest] || Number.isNaN(levels[lowest])) lowest = index;
      if (levels[index] > levels[highest] || Number.isNaN(levels[highest])) highest = index;
    }
    kept.push(...new Set([Math.min(lowest, highest), Math.max(lowest, highest), index - 1]));
  }
  return kept;
}

/** The line within `range`. It is broken where a change cannot be known, and its last level holds until `until`. */
export function stepLine(series, times, range, until) {
  const { rows, levels, changes } = series;
  const first = Math.max(0, bisect(rows.length, (index) => times[rows[index]] >= range[0]) - 1);
  const end = bisect(rows.length, (index) => times[rows[index]] > range[1]);
  const [x, y] = [[], []];
  function add(time, level) {
    x.push(time);
    y.push(Number.isNaN(level) ? null : level);
  }

  for (const index of thinned(series, times, first, end, range)) {
    const time = times[rows[index]];
    if (Number.isNaN(changes[index]) && y.length) {
      add(time, y.at(-1));
      add(time, NaN);
    }
    add(time, levels[index]);
  }
  if (y.length) add(Math.max(x.at(-1), Math.min(until, range[1])), y.at(-1));
  return { x, y };
}
