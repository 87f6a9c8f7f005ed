"""A store of each released format must open whole. Each holds the same game, whose sessions last a century."""

import gzip
from pathlib import Path

import pytest

from glitchwatch.scoring.retries import Attempt
from glitchwatch.scoring.service import Service
from glitchwatch.store import open_store
from tests.plays import batch


@pytest.mark.parametrize("name", ["format-1"])
def test_all_that_was_stored_opens_and_its_sessions_go_on(name, tmp_path):
    packed = Path(__file__).with_name("stores") / f"{name}.db.gz"
    (tmp_path / "store.db").write_bytes(gzip.decompress(packed.read_bytes()))
    service = Service(open_store(f"sqlite:///{tmp_path}/store.db"))

    assert [(build.build, build.verdict) for build in service.builds.newest_first("g")] == [
        ("2", "fail"),
        ("1", "pass"),
    ]
    assert service.profiles.get("g", "capped").rules[0].max == 100
    assert sum(len(run.events) for run in service.baselines.runs("g", "release", 1)) == 600
    incident = service.incidents.ranked("g")[0]
    assert (incident.kind, incident.status, incident.note) == ("not_finite", "confirmed", "seen")
    assert service.examples("g", incident.id)[0].meta == {"seed": 7}
    assert len(list(service.history.events(service.sessions.summary("g", "live")))) == 52

    assert service.sessions.post("g", "live", batch([]), Attempt.of("key", b"body")).repeated
    faults = batch([{"changes": {"gold": 60, "potions": 3}}, {"values": {"hp": 101}}])
    anomalies = service.sessions.post("g", "live", faults).outcome.anomalies
    assert [(anomaly.seq, anomaly.findings[0].observed) for anomaly in anomalies] == [(52, 60), (53, 11)]
