// A game's sessions, the newest first.

import { filteredList } from "../parts/filtered-list.js";
import { sessionTable } from "../parts/lists.js";
import { VERDICTS } from "../parts/verdicts.js";

const FILTERS = { verdict: VERDICTS, state: ["open", "closed", "abandoned"] };

export const sessionsPage = (visit, game) =>
  filteredList(visit, game, "sessions", FILTERS, (sessions) => sessionTable(game, sessions));
