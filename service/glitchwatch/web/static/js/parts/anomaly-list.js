// A session's anomalies, beside its timeline.

import { fill, h } from "../dom.js";
import { entityName, number, words } from "../format.js";
import { button, select } from "./controls.js";
import { moment } from "./evidence.js";
import { card, empty } from "./layout.js";

const AT_ONCE = 30;
const ORDERS = {
  worst: (one, other) => other.score - one.score || one.seq - other.seq,
  earliest: (one, other) => one.seq - other.seq,
  latest: (one, other) => other.seq - one.seq,
};

/** Gives the list's element, and the function that tells it what to show. */
export function anomalyList(addressOf) {
  const body = h("div.anomalies");
  let [anomalies, order, shown] = [[], "worst", AT_ONCE];

  function item(anomaly) {
    const [{ kind, message }] = anomaly.findings;
    const where = `${entityName(anomaly.entity)} · ${moment(anomaly)}`;
    const top = h(
      "span",
      h("b", words(kind)),
      h("small", where),
      h("span.score", { title: "Score" }, anomaly.score.toFixed(2)),
    );
    return h("li", h("a", { href: addressOf(anomaly) }, top, message));
  }

  function draw() {
    const left = anomalies.length - shown;
    const more = left > 0 && button(`Show more (${number(left)} left)`, showMore, { id: "more-anomalies" });
    const items = anomalies.toSorted(ORDERS[order]).slice(0, shown).map(item);
    fill(body, items.length ? h("ol", items) : empty("No anomalies here."), more);
  }

  function showMore() {
    shown += AT_ONCE;
    draw();
  }

  const ordering = select(
    "Order",
    Object.keys(ORDERS).map((name) => [name, `${name} first`]),
    order,
    (chosen) => {
      order = chosen;
      draw();
    },
  );
  return {
    element: card("Anomalies", ordering, body),
    show(these) {
      anomalies = these;
      draw();
    },
  };
}
