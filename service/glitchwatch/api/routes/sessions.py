"""Sessions, their anomalies and their history."""

from typing import Any, Literal

from flask import Response
from marshmallow import fields, validate
from msgspec import Struct

from glitchwatch.api import exports
from glitchwatch.api.paging import (
    CountedQuery,
    KeyedQuery,
    Page,
    counted_page,
    keyed_page,
    limit_field,
    matches,
    one_of,
)
from glitchwatch.api.routing import GAME, JSON, Routes, body_as, service
from glitchwatch.scoring.events import Anomaly, KeptEvent
from glitchwatch.scoring.session_views import Session
from glitchwatch.scoring.summary import Ending, SessionState
from glitchwatch.scoring.verdicts import Grade

routes = Routes("sessions", __name__, url_prefix=f"{GAME}/sessions", description="Sessions and their kept history")

TEXT = {"type": "string"}


class Closing(Struct, forbid_unknown_fields=True):
    outcome: Ending = "completed"


class SessionsQuery(KeyedQuery):
    build = fields.String(load_default=None)
    verdict = one_of(Grade)
    state = one_of(SessionState)


class HistoryQuery(CountedQuery):
    limit = limit_field(1000, 10_000)
    from_seq = fields.Integer(load_default=0, validate=validate.Range(0, 2**53))
    entity = fields.String()
    type = fields.String()
    cause = fields.String()


class EventsQuery(HistoryQuery):
    format = one_of(Literal["json", "jsonl"])


class AnomaliesQuery(HistoryQuery):
    format = one_of(Literal["json", "jsonl", "csv"])
    incident = fields.String()
    variable = fields.String()
    kind = fields.String()


@routes.on("GET", "", "read", query=SessionsQuery, answer=Page[Session])
def list_sessions(game: str, limit: int, **query: Any) -> Page[Session]:
    """List sessions, the newest first"""
    return keyed_page(service().session_views.newest_first(game, **query), limit)


@routes.on("GET", "/<session>", "read", answer=Session)
def get_session(game: str, session: str) -> Session:
    """Get a session's verdict"""
    return service().session_views.of(service().sessions.summary(game, session))


@routes.on("DELETE", "/<session>", "admin")
def delete_session(game: str, session: str) -> None:
    """Delete a session

    Its build no longer counts it. Incidents keep their examples.
    """
    service().sessions.delete(game, session)


@routes.on("POST", "/<session>/close", "ingest", body=Closing, answer=Session, errors=(409,))
def close_session(game: str, session: str) -> Session:
    """Close a session

    It takes no more events. Closing it again with the same outcome changes nothing.
    """
    return service().session_views.of(service().sessions.close(game, session, body_as(Closing).outcome))


@routes.on(
    "GET", "/<session>/events", "read", query=EventsQuery, answer={JSON: Page[KeptEvent], exports.JSON_LINES: TEXT}
)
def list_events(
    game: str, session: str, cursor: int, limit: int, from_seq: int, format: str | None, **wanted: str
) -> Page[KeptEvent] | Response:
    """Read a session's kept events

    `format=jsonl` gives all of them as a trace that `glitchwatch replay` reads.
    """
    kept = service().history.events(service().sessions.summary(game, session), max(cursor, from_seq))
    events = (event for event in kept if matches(event, wanted)) if wanted else kept
    if format == "jsonl":
        return exports.download(exports.trace(events), exports.JSON_LINES, f"{session}.jsonl")
    return counted_page(((event.seq, event) for event in events), limit)


@routes.on(
    "GET",
    "/<session>/anomalies",
    "read",
    query=AnomaliesQuery,
    answer={JSON: Page[Anomaly], exports.JSON_LINES: TEXT, exports.CSV: TEXT},
)
def list_anomalies(
    game: str, session: str, cursor: int, limit: int, from_seq: int, format: str | None, **wanted: str
) -> Page[Anomaly] | Response:
    """Read a session's kept anomalies

    `variable` and `kind` are those of the first finding. `format=csv` and `format=jsonl` give all as a file.
    """
    kept = service().history.anomalies(service().sessions.summary(game, session), cursor)
    numbered = ((number, anomaly) for number, anomaly in kept if anomaly.seq >= from_seq and matches(anomaly, wanted))
    if format in (None, "json"):
        return counted_page(numbered, limit)
    write, media_type = (
        (exports.anomalies_csv, exports.CSV) if format == "csv" else (exports.json_lines, exports.JSON_LINES)
    )
    return exports.download(write(anomaly for _, anomaly in numbered), media_type, f"{session}-anomalies.{format}")
