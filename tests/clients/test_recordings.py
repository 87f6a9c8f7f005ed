"""Whole recordings, through each client and the real service, get the verdicts of `glitchwatch replay`."""

import json

import pytest
from click.testing import CliRunner

from glitchwatch.cli import main
from glitchwatch.lab import recordings
from tests.clients.plays import recorded
from tests.servers import Server, wait_until

FINDING_FIELDS = ("variable", "kind", "detector", "observed", "expected", "message")


def essentials(anomalies):
    return [
        (
            anomaly["seq"],
            anomaly["score"],
            anomaly["tick"],
            [[f[name] for name in FINDING_FIELDS] for f in anomaly["findings"]],
        )
        for anomaly in anomalies
    ]


def glitchwatch(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module", params=[recordings.OPENTTD, recordings.VIZDOOM], ids=["openttd", "vizdoom"])
def recording(request):
    """The events, and what `replay` makes of them."""
    [replayed] = json.loads(glitchwatch("replay", "--json", "--profile", "sensitive", request.param))["sessions"]
    assert replayed["anomalies"], "nothing to compare"
    return recorded(request.param), replayed


def check(driver, game, replayed):
    assert driver.counts == {"sent": replayed["events"], "dropped": 0, "queued": 0}
    assert essentials(driver.anomalies) == essentials(replayed["anomalies"])
    session = game.get("/sessions/s")
    assert (session["events"], session["verdict"]) == (replayed["events"], replayed["verdict"])


def test_a_recording_gets_the_verdicts_of_replay(start, server, game, recording):
    events, replayed = recording
    driver = start(url=server.url, profile="sensitive", flush_interval=0.01, close_timeout=120)
    driver.track(events)
    assert driver.close()
    check(driver, game, replayed)


@pytest.fixture(scope="module")
def mortal_server(redis_url):
    with Server(redis_url) as running:
        yield running


@pytest.mark.parametrize("recording", [recordings.OPENTTD], ids=["openttd"], indirect=True)
def test_a_service_killed_in_mid_stream_changes_no_verdict(start, mortal_server, game, recording):
    events, replayed = recording
    driver = start(url=mortal_server.url, profile="sensitive", batch_size=100, close_timeout=120)
    half = len(events) // 2
    driver.track(events[:half])
    wait_until(lambda: driver.flush(0) or driver.stats["sent"] > 0)
    mortal_server.kill()
    driver.track(events[half:])
    mortal_server.start()
    assert driver.close()
    assert driver.stats["retries"] > 0
    check(driver, game, replayed)
