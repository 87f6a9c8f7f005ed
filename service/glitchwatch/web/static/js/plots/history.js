// A session's levels and changes, rebuilt from its events by the rules that the service follows.

/** The first index from which `isPast` holds. */
export function bisect(length, isPast) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function entry(map, key, make) {
  return map.get(key) ?? map.set(key, make()).get(key);
}

/**
 * One variable of one entity, with a point wherever it moved. A level of NaN is a gap. A change of NaN is one that
 * cannot be known: a first reading, a resync, a despawn or a value that is not finite.
 */
class Series {
  rows = [];
  levels = [];
  changes = [];
  /** Whether changes came before any reading, so that some levels are mere sums. */
  summed = false;
  #reference = 0;
  #known = false;

  take(row, value, isChange, resync) {
    if (typeof value === "string") return this.#add(row, NaN, NaN); // it never becomes the reference
    const level = isChange ? this.#reference + value : Number(value);
    const change = resync || !(isChange || this.#known) ? NaN : isChange ? Number(value) : level - this.#reference;
    if (change !== 0 || level !== this.levels[this.levels.length - 1]) this.#add(row, level, change);
    this.#reference = level;
    this.#known ||= !isChange;
    this.summed ||= !this.#known;
  }

  end(row) {
    this.#add(row, NaN, NaN);
    this.#reference = 0;
    this.#known = false;
  }

  /** The last finite level up to this row. */
  levelAt(row) {
    let index = bisect(this.rows.length, (at) => this.rows[at] > row) - 1;
    // A despawn's own reading comes before the gap that follows it.
    while (index >= 0 && Number.isNaN(this.levels[index])) index--;
    return this.levels[index] ?? 0;
  }

  #add(row, level, change) {
    this.rows.push(row);
    this.levels.push(level);
    this.changes.push(change);
  }
}

/** Events are numbered by row, in the order taken. "" is the default type and entity. */
export class History {
  seqs = [];
  causes = [];
  anomalies = [];
  /** type → entity → {rows, series: variable → Series} */
  types = new Map();
  #ticks = [];
  #ticksRise = true;

  get nextSeq() {
    return (this.seqs.at(-1) ?? -1) + 1;
  }

  /** Game time, if every event has one and it never runs backwards; else the events' numbers. */
  get clock() {
    const usable = this.#ticksRise && this.#ticks[0] < this.#ticks.at(-1);
    return usable ? { unit: "tick", times: this.#ticks } : { unit: "event", times: this.seqs };
  }

  /** Undefined if that event is no longer kept. */
  rowOf(seq) {
    const row = bisect(this.seqs.length, (at) => this.seqs[at] >= seq);
    return this.seqs[row] === seq ? row : undefined;
  }

  entityOf({ type = "", entity = "" }) {
    return this.types.get(type)?.get(entity);
  }

  take(event) {
    const row = this.seqs.push(event.seq) - 1;
    this.#ticksRise &&= event.tick >= (this.#ticks[row - 1] ?? -Infinity);
    this.#ticks.push(event.tick);
    this.causes.push(event.cause);
    const numbers = event.values ?? event.changes;
    if (numbers) this.#takeNumbers(row, event, numbers);
    if (event.despawn) {
      const everyType = !numbers && !event.type && event.entity; // games often know only the id of what is gone
      for (const type of everyType ? this.types.keys() : [event.type]) {
        this.entityOf({ type, entity: event.entity })?.series.forEach((series) => series.end(row));
      }
    }
  }

  #takeNumbers(row, { type = "", entity = "", changes, resync }, numbers) {
    const entities = entry(this.types, type, () => new Map());
    const { rows, series } = entry(entities, entity, () => ({ rows: [], series: new Map() }));
    const newSeries = () => new Series();
    rows.push(row);
    for (const name in numbers) {
      const resynced = resync === true || (resync !== undefined && resync.includes(name));
      entry(series, name, newSeries).take(row, numbers[name], changes !== undefined, resynced);
    }
  }
}
