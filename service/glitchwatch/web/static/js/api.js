// Calls to the service. Addresses are relative, so the pages also work below a proxy's path.

import { apiKey } from "./keys.js";
import { withQuery } from "./links.js";

/** A refusal, in the service's own words. `status` is 0 when there was no answer. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

async function call(path, query, { method, body } = {}) {
  const headers = { "Content-Type": "application/json", ...(apiKey() && { Authorization: `Bearer ${apiKey()}` }) };
  const response = await fetch(withQuery(`v1/${path}`, query), { method, headers, body, cache: "no-store" }).catch(
    () => {
      throw new Problem(0, "the service does not answer");
    },
  );
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({})); // a proxy's error page is no JSON
  throw new Problem(response.status, problem.detail ?? `the service answered with status ${response.status}`);
}

/** A seed of 64 bits that is rounded reproduces nothing, so such integers become BigInt. */
function exactly(_, value, context) {
  return Math.abs(typeof value === "number" && value) >= 2 ** 53 && /^-?\d+$/.test(context?.source)
    ? BigInt(context.source)
    : value;
}

const parse = async (response) => JSON.parse(await response.text(), exactly);

export const get = async (path, query) => parse(await call(path, query));

/** For long lists that are only plotted: several times faster than `get`, but it rounds huge integers. */
export const getRounded = async (path, query) => (await call(path, query)).json();

export const send = async (method, path, body) => parse(await call(path, {}, { method, body: JSON.stringify(body) }));

/** The items of all of a list's pages. */
export async function getAll(path, query, getPage = get) {
  const items = [];
  let cursor = null;
  do {
    const page = await getPage(path, { limit: 1000, ...query, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

/** A plain link cannot carry the key, so the file is fetched and then handed to the browser. */
export async function download(path, query, name) {
  const url = URL.createObjectURL(await (await call(path, query)).blob());
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
