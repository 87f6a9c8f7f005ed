"""A short game with known bugs, played into a service over HTTP as a game server would."""

from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

import msgspec

from glitchwatch.lab import recordings
from glitchwatch.lab.faults import Fault, plant_faults
from glitchwatch.lab.files import LabError
from glitchwatch.lab.traces import Trace, read_trace
from glitchwatch.scoring.events import Answer, Batch, Verdict

GAME, SESSION = "openttd", "demo"
BATCH_EVENTS = 500
TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Demonstration:
    trace: Trace
    faults: list[Fault]
    anomalies: dict[int, Verdict]
    """By seq."""
    verdict: str


def _post(connection: HTTPConnection, route: str, body: object) -> bytes:
    address = f"/v1/games/{GAME}/sessions/{SESSION}/{route}"
    connection.request("POST", address, msgspec.json.encode(body), {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = response.read()
    if response.status != 200:
        raise LabError(f"the service answered {response.status} to {address}: {answer.decode(errors='replace')}")
    return answer


def demonstrate(host: str, port: int) -> Demonstration:
    trace, faults = plant_faults(
        read_trace(recordings.OPENTTD),
        seed=33,  # one that plants every kind below
        count=6,
        kinds=("scale", "flip", "reset", "overflow", "phantom"),
        variables=("money", "loan", "expenses"),
        warm_up=2000,
    )
    anomalies: dict[int, Verdict] = {}
    with closing(HTTPConnection(host, port, timeout=TIMEOUT_SECONDS)) as connection:
        for start in range(0, len(trace.events), BATCH_EVENTS):
            batch = Batch(trace.events[start : start + BATCH_EVENTS], build="demo")
            answer = msgspec.json.decode(_post(connection, "events?verdicts=anomalous", batch), type=Answer)
            anomalies |= {verdict.seq: verdict for verdict in answer.verdicts}
        session: dict[str, Any] = msgspec.json.decode(_post(connection, "close", {"outcome": "completed"}))
    return Demonstration(trace, faults, anomalies, session["verdict"])
