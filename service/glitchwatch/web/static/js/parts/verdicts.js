// Verdicts, severities and statuses. Each has a word, so that none rests on colour alone.

import { h } from "../dom.js";
import { capital, number } from "../format.js";

export const VERDICTS = ["fail", "review", "pass", "learning"];

export const badge = (word) => h(`span.badge.${word}`, capital(word));

/** A green "Expected" beside a red verdict would hide that some anomalies lie outside the range, and still count. */
export function statusBadge({ status, reopened, severity }) {
  if (status === "expected" && severity !== "none") return h("span.badge.reopened", "Beyond expected");
  return badge(reopened ? "reopened" : status);
}

export const banner = ({ verdict, reason }, ...more) =>
  h(
    `section.banner.${verdict}`,
    { "aria-label": "Verdict" },
    h("div.ruling", h("strong", capital(verdict)), h("p", reason)),
    more,
  );

/** A build's sessions by verdict, as a bar with its counts. */
export function verdictBar({ verdicts }) {
  const present = VERDICTS.filter((verdict) => verdicts[verdict]);
  const segments = present.map((verdict) => {
    const segment = h(`i.${verdict}`);
    segment.style.flexGrow = verdicts[verdict];
    return segment;
  });
  const counts = present.map((verdict) => `${number(verdicts[verdict])} ${verdict}`).join(" · ");
  return h("div.verdict-bar", h("div", segments), h("small", counts));
}
