"""What only the C# or the C++ client has."""

import subprocess

import pytest

from tests.clients import drivers
from tests.clients.plays import NOT_A_NUMBER

PACKAGE = drivers.ROOT / "clients" / "csharp" / "Glitchwatch"


def test_every_file_of_the_unity_package_has_a_guid_of_its_own():
    """Unity ignores the files of a fetched package that have no .meta file."""
    assets = [path for path in PACKAGE.rglob("*") if path.suffix != ".meta"]
    guids = {path.with_name(f"{path.name}.meta").read_text().split("guid: ")[1][:32] for path in assets}
    assert len(guids) == len(assets) == len(list(PACKAGE.rglob("*.meta"))) > 0


@pytest.mark.toolchains
def test_tracking_in_csharp_makes_no_garbage_once_warm(server, game):
    with drivers.Driver("csharp") as driver:
        driver.do("open", url=server.url, game=game.name, session="s", flush_interval=600)
        garbage = []
        for first, calls in ((0, 300), (300, 100), (400, 100)):
            garbage.append(driver.do("time", first=first, calls=calls)["allocated"])
            assert driver.flush()
    assert garbage[0] > 0
    assert garbage[-1] == 0


@pytest.mark.toolchains
def test_csharp_calls_back_on_the_main_thread_of_an_engine(server, game):
    with drivers.Driver("csharp") as driver:
        driver.do("open", url=server.url, game=game.name, session="s", game_loop=True)
        driver.track([NOT_A_NUMBER])
        assert driver.close()
    assert [anomaly["on_main_thread"] for anomaly in driver.anomalies] == [True]


@pytest.mark.toolchains
def test_cpp_runs_on_its_own_transport_from_many_threads():
    program = drivers.command("cpp")[0].with_name("own_transport")
    assert subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines() == [
        "engine://service/v1/games/my%20game/sessions/s1/events?verdicts=anomalous",
        "20000 sent; a callback raised an exception",
    ]
