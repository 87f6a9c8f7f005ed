// A session's timeline: a plot for each variable, all under one zoom and one filter by entity.

import { fill, h } from "../dom.js";
import { counted, entityName, number, qualified } from "../format.js";
import { here, hereWith } from "../links.js";
import { button, select } from "../parts/controls.js";
import { card, empty } from "../parts/layout.js";
import { plotLevels } from "./levels.js";
import { COLOURS, canvas } from "./plotly.js";

const NARROWEST = 1e-7; // of the whole session
const EVERYONE = "*";

const keyOf = (type, name) => JSON.stringify([type ?? "", name ?? ""]);
const blamedKey = ({ type, findings }) => keyOf(type, findings[0].variable);

export class Timeline {
  #signal;
  #listener;
  #history;
  #entity;
  #zoom;
  /** keyOf(type, variable) → {figure, remarks, redraw, view, worst} */
  #charts = new Map();
  #filter = h("span");
  #legend = h("div.legend");
  #plots = h("div.timeline");
  #position = h("small");
  #entityCount = 0;

  /** `listener` has `open(seq)` for a click on an anomaly, and `inView(anomalies)` for those that the filters leave. */
  constructor(signal, listener) {
    const { entity, from, to } = here().query;
    [this.#signal, this.#listener, this.#entity] = [signal, listener, entity];
    this.#zoom = Number(from) < Number(to) ? [Number(from), Number(to)] : null;
    const move = (text, label, shift, scale) =>
      button(text, () => this.#move(shift, scale), { "aria-label": label, title: label });
    const zooming = h(
      "span.group",
      move("←", "Earlier", -0.5, 1),
      move("+", "Zoom in", 0, 0.5),
      move("−", "Zoom out", 0, 2),
      move("→", "Later", 0.5, 1),
      button("Reset", () => this.#zoomTo(null), { "aria-label": "Reset zoom" }),
    );
    this.element = card("Timeline", [this.#filter, zooming], h("div.key", this.#legend, this.#position), this.#plots);
  }

  show(history) {
    this.#history = history;
    const names = new Set([...history.types.values()].flatMap((entities) => [...entities.keys()]));
    if (this.#entityCount !== (this.#entityCount = names.size)) fill(this.#filter, this.#entityFilter(names));
    this.#draw();
  }

  #entityFilter(names) {
    const choiceOf = (name) => (name === undefined ? EVERYONE : `=${name}`);
    const sorted = [...names].sort(new Intl.Collator("en", { numeric: true }).compare);
    const choices = [
      [EVERYONE, `All (${number(names.size)})`],
      ...sorted.map((name) => [choiceOf(name), entityName(name)]),
    ];
    return select("Entity", choices, choiceOf(this.#entity), (choice) => {
      this.#entity = choice === EVERYONE ? undefined : choice.slice(1);
      this.#viewChanged();
    });
  }

  get #whole() {
    const { times } = this.#history.clock;
    return [times[0], times.at(-1) > times[0] ? times.at(-1) : times[0] + 1];
  }

  #move(shift, scale) {
    const [from, to] = this.#zoom ?? this.#whole;
    const middle = (from + to) / 2 + shift * (to - from);
    this.#zoomTo([middle - (scale * (to - from)) / 2, middle + (scale * (to - from)) / 2]);
  }

  #zoomTo(range) {
    const [first, last] = this.#whole;
    const width = range ? Math.max(range[1] - range[0], NARROWEST * (last - first)) : Infinity;
    const from = range && Math.min(Math.max(range[0], first), last - width);
    this.#zoom = width < last - first ? [from, from + width] : null;
    this.#viewChanged();
  }

  /** The address keeps the view, so that it can be shared and is still there after a look at an anomaly. */
  #viewChanged() {
    window.history.replaceState(
      null,
      "",
      hereWith({ entity: this.#entity, from: this.#zoom?.[0], to: this.#zoom?.[1] }),
    );
    this.#draw();
  }

  /** As many of each type's entities as there are colours: those with the most anomalies, and then the busiest. */
  #plotted(anomalies) {
    const own = Map.groupBy(anomalies, ({ type, entity }) => keyOf(type, entity));
    return [...this.#history.types].map(([type, all]) => {
      const wanted = [...all]
        .map(([name, entity], index) => ({ name, index, ...entity, faults: own.get(keyOf(type, name))?.length ?? 0 }))
        .filter(({ name }) => name === (this.#entity ?? name));
      const entities = wanted
        .toSorted((one, other) => other.faults - one.faults || other.rows.length - one.rows.length)
        .slice(0, COLOURS.length)
        .sort((one, other) => one.index - other.index)
        .map((entity, place) => ({ ...entity, colour: COLOURS[all.size > COLOURS.length ? place : entity.index] }));
      const variables = new Set(wanted.flatMap(({ series }) => [...series.keys()]));
      return { type, entities, variables, unplotted: wanted.length - entities.length };
    });
  }

  #draw() {
    const history = this.#history;
    const [{ unit, times }, range] = [history.clock, this.#zoom ?? this.#whole];
    const timeOf = ({ seq }) => times[history.rowOf(seq)];
    const anomalies = history.anomalies.filter(({ entity = "" }) => entity === (this.#entity ?? entity));
    const inView = anomalies.filter((one) => !this.#zoom || (range[0] <= timeOf(one) && timeOf(one) <= range[1]));
    const [blamed, blamedInView] = [Map.groupBy(anomalies, blamedKey), Map.groupBy(inView, blamedKey)];
    const groups = this.#plotted(anomalies).filter(({ variables }) => variables.size);

    const charts = groups.flatMap(({ type, entities, variables }) =>
      [...variables].map((variable) => {
        const chart = this.#chart(type, variable);
        chart.view = { history, variable, entities, range, anomalies: blamedInView.get(keyOf(type, variable)) ?? [] };
        chart.worst = (blamed.get(keyOf(type, variable)) ?? []).reduce((worst, { score }) => Math.max(worst, score), 0);
        fill(chart.remarks, remarksOn(chart.view));
        return chart;
      }),
    );
    const figures = charts.toSorted((one, other) => other.worst - one.worst).map(({ figure }) => figure);
    if (figures.length !== this.#plots.children.length || figures.some((one, at) => one !== this.#plots.children[at])) {
      fill(this.#plots, figures);
    }
    charts.forEach((chart) => chart.redraw());

    fill(this.#legend, groups.length ? groups.map(legendOf) : empty("No kept event has anything to plot."));
    const dropped = history.seqs[0] > 0 ? ` · the first ${counted(history.seqs[0], "event")} are no longer kept` : "";
    fill(this.#position, times.length > 0 && `${unit}s ${range.map(number).join(" to ")}${dropped} · drag to zoom`);
    this.#listener.inView(inView);
  }

  #chart(type, variable) {
    const key = keyOf(type, variable);
    if (this.#charts.has(key)) return this.#charts.get(key);
    const title = qualified(type, variable);
    const { element, redraw } = canvas(`Plot of ${title}`, this.#signal, () => {
      const first = !element.on;
      plotLevels(element, { ...chart.view, doubleClick: false });
      if (first) this.#listenTo(element);
    });
    const remarks = h("span");
    const chart = { redraw, remarks, figure: h("figure", h("figcaption", h("h3", title), remarks), element) };
    this.#charts.set(key, chart);
    return chart;
  }

  #listenTo(element) {
    element.on("plotly_relayout", (change) => "xaxis.range[0]" in change && this.#zoomTo(element.layout.xaxis.range));
    element.on("plotly_doubleclick", () => this.#zoomTo(null));
    element.on("plotly_click", ({ points: [{ customdata: seq }] }) => seq !== undefined && this.#listener.open(seq));
  }
}

function remarksOn({ variable, entities, anomalies }) {
  return [
    entities.some(({ series }) => series.get(variable)?.summed) && h("small", "sum of its changes"),
    anomalies.length > 0 && h("span.tally", counted(anomalies.length, "anomaly", "anomalies")),
  ];
}

function legendOf({ type, entities, unplotted }) {
  const items = entities.map(({ name, colour }) => {
    const swatch = h("i");
    swatch.style.background = colour;
    return h("span", swatch, entityName(name));
  });
  return h(
    "div",
    type ? h("b", type) : null,
    items,
    unplotted > 0 && h("small", `and ${number(unplotted)} more: choose one to plot it`),
  );
}
