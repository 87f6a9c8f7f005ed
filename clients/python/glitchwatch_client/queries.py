"""Reads verdicts and incidents, and changes a game's settings. Unlike tracking, these calls wait and raise."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Literal
from urllib.parse import urlencode

from .connection import Answer, Connection, Json, game_path

Filter = str | int | None


class ServiceError(Exception):
    """`status` is the HTTP status, or 0 where the service did not answer; `problem` is its RFC 9457 body."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer.describe())
        self.status = answer.status
        self.problem = answer.body


class Game:
    """One game on one service. Answers are the API's JSON objects; lists fetch their pages as they are read."""

    def __init__(self, url: str, game: str, *, api_key: str | None = None, timeout: float = 60) -> None:
        self._game = game
        self._connect = partial(Connection, url, api_key, timeout)
        self._connect()  # refuses a bad URL now

    def sessions(self, **filters: Filter) -> Iterator[Json]:
        return self._list("sessions", **filters)

    def session(self, session: str) -> Json:
        return self._call("GET", ["sessions", session])

    def anomalies(self, session: str, **filters: Filter) -> Iterator[Json]:
        return self._list("sessions", session, "anomalies", **filters)

    def events(self, session: str, **filters: Filter) -> Iterator[Json]:
        return self._list("sessions", session, "events", **filters)

    def delete_session(self, session: str) -> None:
        self._call("DELETE", ["sessions", session])

    def builds(self, **filters: Filter) -> Iterator[Json]:
        return self._list("builds", **filters)

    def build(self, build: str, against: str | None = None) -> Json:
        return self._call("GET", ["builds", build], query={"against": against})

    def incidents(self, **filters: Filter) -> Iterator[Json]:
        return self._list("incidents", **filters)

    def incident(self, incident: str) -> Json:
        return self._call("GET", ["incidents", incident])

    def examples(self, incident: str) -> Iterator[Json]:
        return self._list("incidents", incident, "examples")

    def triage(
        self, incident: str, status: Literal["open", "confirmed", "expected", "resolved"], **fields: object
    ) -> Json:
        """`fields` are `note`, and for an expected incident `range`."""
        return self._call("PATCH", ["incidents", incident], {"status": status, **fields})

    def save_profile(self, name: str, profile: Json) -> Json:
        return self._call("PUT", ["profiles", name], profile)

    def save_baseline(self, name: str, **source: str | Sequence[str]) -> Json:
        """`source` is `sessions=[...]` or `build=...`."""
        return self._call("PUT", ["baselines", name], source)

    def _list(self, /, *segments: str, **filters: Filter) -> Iterator[Json]:
        while True:
            page = self._call("GET", segments, query=filters)
            yield from page["items"]
            if page["next_cursor"] is None:
                return
            filters["cursor"] = page["next_cursor"]

    def _call(
        self, method: str, segments: Sequence[str], body: Json | None = None, query: dict[str, Filter] | None = None
    ) -> Json:
        path = game_path(self._game, *segments)
        if given := {name: value for name, value in (query or {}).items() if value is not None}:
            path += f"?{urlencode(given)}"
        with closing(self._connect()) as connection:
            answer = connection.request(method, path, body)
        if answer.status != 204 and not (200 <= answer.status < 300 and answer.body):
            raise ServiceError(answer)
        return answer.body
