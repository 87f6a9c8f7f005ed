// Loads plotly.js once, and gives all plots one look. plots.css sets the colours of their text.

import { fill, h } from "../dom.js";

// Middle tones, which show on light and on dark. Red is kept for anomalies.
export const COLOURS = ["#4c7ef3", "#14a396", "#d9950f", "#9b6cf0", "#5fa833", "#2aa9d2", "#c56fb4", "#8a94a6"];
export const [ANOMALY, EXPECTED, OTHER] = ["#ef4450", "#22a45d", "#8a94a6"];
const GRID = "rgba(138, 148, 166, 0.16)";

let loading = null;

/** Gives whether it is there. A page calls this first of all, so that it loads alongside the data. */
export function loadPlotly() {
  loading ??= new Promise((resolve) => {
    const script = h("script", { src: "static/plotly.js", load: () => resolve(true), error: () => resolve(false) });
    document.head.append(script);
  });
  return loading;
}

/** Plotly reads tags and entities in every text that it shows. */
export const plain = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export function padded(low, high) {
  const margin = 0.08 * (high - low) || Math.abs(high) || 1;
  return [low - margin, high + margin];
}

// Its bulk is outline: on hover and click, plotly prefers the line beneath to any marker larger than 6.
export const anomalyMarker = { color: ANOMALY, size: 5, symbol: "diamond", line: { color: ANOMALY, width: 3 } };

const axis = {
  gridcolor: GRID,
  zeroline: false,
  exponentformat: "B",
  minexponent: 5,
  separatethousands: true,
  hoverformat: ",.10~r",
};

export function plot(element, traces, { xaxis, yaxis, doubleClick = "reset+autosize", ...layout }) {
  const look = {
    width: element.clientWidth,
    height: element.clientHeight,
    margin: { l: 66, r: 16, t: 6, b: 24 },
    font: { family: getComputedStyle(element).fontFamily, size: 11 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: "#1c2230", bordercolor: "#3a4356", font: { color: "#fff", size: 12 }, align: "left" },
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger must be able to scroll
    xaxis: { type: "linear", ...axis, ...xaxis },
    yaxis: { type: "linear", nticks: 5, ticklabelstandoff: 6, ...axis, ...yaxis },
  };
  return Plotly.react(element, traces, { ...look, ...layout }, { displayModeBar: false, showTips: false, doubleClick });
}

/**
 * A place for a plot. `draw(element)` runs only while it is on screen: at first, when its width changes, and
 * after `redraw()`. So a page of 256 variables costs what its visible few do.
 */
export function canvas(label, signal, draw) {
  const element = h("div.plot", { role: "img", "aria-label": label });
  let [visible, stale, width] = [false, true, 0];
  async function drawIfDue() {
    if (!(await loadPlotly()))
      return fill(element, h("p.empty", "The chart library could not be loaded. Reload the page."));
    if (!visible || !(stale || width !== element.clientWidth)) return;
    [stale, width] = [false, element.clientWidth];
    draw(element);
  }

  const watchers = [
    new ResizeObserver(drawIfDue),
    new IntersectionObserver((entries) => {
      visible = entries.at(-1).isIntersecting;
      drawIfDue();
    }),
  ];
  watchers.forEach((watcher) => watcher.observe(element));
  signal.addEventListener("abort", () => watchers.forEach((watcher) => watcher.disconnect()));
  return {
    element,
    redraw() {
      stale = true;
      drawIfDue();
    },
  };
}
