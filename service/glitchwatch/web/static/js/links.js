// Addresses. A page's path is that of its resource in the API, so one function makes both.

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const gamePath = (game, ...rest) => ["games", game, ...rest].map(encodeURIComponent).join("/");

export const href = (path, query) => withQuery(`#/${path}`, query);

export const linkTo = (game, ...rest) => href(gamePath(game, ...rest));

export function here() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
  return { path, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** This page's address with some of its query changed. */
export const hereWith = (changes) => href(here().path, { ...here().query, ...changes });
