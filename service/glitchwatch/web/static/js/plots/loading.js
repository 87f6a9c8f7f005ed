// Fetches a session's kept history. The last one stays at hand, so that only what is new is fetched again.

import { getAll, getRounded } from "../api.js";
import { gamePath } from "../links.js";
import { History } from "./history.js";

const PAGE = 10_000;
const MOST_ADDED = 200_000; // a session that is watched for long starts over from what the service keeps

let last = { key: null };

async function catchUp(history, session) {
  if (history.nextSeq >= session.events) return history;
  const path = (list) => gamePath(session.game, "sessions", session.session, list);
  const eventsFrom = async (seq, limit) => (await getRounded(path("events"), { from_seq: seq, limit })).items;
  async function newEvents() {
    // Knowing where the kept events begin lets all their pages be fetched at once.
    const far = session.events - history.nextSeq > PAGE;
    const first = far ? ((await eventsFrom(history.nextSeq, 1))[0]?.seq ?? session.events) : history.nextSeq;
    const starts = Array.from({ length: Math.ceil((session.events - first) / PAGE) }, (_, page) => first + page * PAGE);
    return Promise.all(starts.map((start) => eventsFrom(start, PAGE)));
  }

  const fromSeq = (history.anomalies.at(-1)?.seq ?? -1) + 1;
  const [pages, anomalies] = await Promise.all([
    newEvents(),
    getAll(path("anomalies"), { from_seq: fromSeq, limit: PAGE }, getRounded),
  ]);
  if (history.seqs.length && pages[0]?.[0]?.seq > history.nextSeq) {
    last = { key: null }; // the service dropped events that were never fetched, so sums cannot go on
    return historyOf(session);
  }
  // Events that came after `session` was read wait for the next call, as their anomalies may be missing.
  for (const page of pages) {
    for (const event of page) if (event.seq >= history.nextSeq && event.seq < session.events) history.take(event);
  }
  const known = history.anomalies.at(-1)?.seq ?? -1;
  history.anomalies.push(...anomalies.filter(({ seq }) => seq > known && seq < session.events));
  return history;
}

export function historyOf(session) {
  const key = JSON.stringify([session.game, session.session, session.started_at]);
  if (last.key !== key || session.events > last.eventsAtFirst + MOST_ADDED) {
    last = { key, eventsAtFirst: session.events, history: new History() };
  }
  return catchUp(last.history, session);
}
