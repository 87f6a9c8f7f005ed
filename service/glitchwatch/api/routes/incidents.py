"""Incidents and their triage."""

from marshmallow import fields, validate

from glitchwatch.api.paging import CountedQuery, Page, matches, slice_page
from glitchwatch.api.routing import GAME, Routes, body_as, service
from glitchwatch.scoring.examples import Example
from glitchwatch.scoring.incidents import SEVERITIES, Incident, TriageChange
from glitchwatch.scoring.triage import STATUSES

routes = Routes("incidents", __name__, url_prefix=f"{GAME}/incidents", description="Like anomalies, grouped")


class IncidentsQuery(CountedQuery):
    build = fields.String(load_default=None, metadata={"description": "Count within this build alone."})
    status = fields.String(validate=validate.OneOf(STATUSES))
    severity = fields.String(validate=validate.OneOf(SEVERITIES))
    type = fields.String()
    cause = fields.String()
    variable = fields.String()
    kind = fields.String()


@routes.on("GET", "", "read", query=IncidentsQuery, answer=Page[Incident])
def list_incidents(game: str, cursor: int, limit: int, build: str | None, **wanted: str) -> Page[Incident]:
    """List incidents, the most severe first"""
    incidents = service().incidents.ranked(game, build)
    return slice_page([incident for incident in incidents if matches(incident, wanted)], cursor, limit)


@routes.on("GET", "/<incident>", "read", answer=Incident)
def get_incident(game: str, incident: str) -> Incident:
    """Get an incident"""
    return service().incidents.get(game, incident)


@routes.on("PATCH", "/<incident>", "admin", body=TriageChange, answer=Incident)
def triage_incident(game: str, incident: str) -> Incident:
    """Triage an incident

    Session and build verdicts follow at once. Verdicts on events never change.
    """
    return service().incidents.triage(game, incident, body_as(TriageChange))


@routes.on("GET", "/<incident>/examples", "read", answer=Page[Example])
def list_examples(game: str, incident: str) -> Page[Example]:
    """Get an incident's examples, the worst first"""
    return Page(service().examples(game, incident), None)
