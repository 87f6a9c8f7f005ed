// A game's incidents, the most severe first.

import { filteredList } from "../parts/filtered-list.js";
import { buildLink, incidentTable } from "../parts/lists.js";

const FILTERS = {
  severity: ["critical", "high", "medium", "low", "none"],
  status: ["open", "confirmed", "expected", "resolved"],
};

export function incidentsPage(visit, game) {
  const buildColumn = (title, field) => ({
    title,
    kind: "minor name",
    cell: (incident) => buildLink(game, incident[field]),
  });
  const builds = [buildColumn("First build", "first_build"), buildColumn("Last build", "last_build")];
  return filteredList(visit, game, "incidents", FILTERS, (incidents) => incidentTable(game, incidents, ...builds));
}
