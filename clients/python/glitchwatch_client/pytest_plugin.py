"""The fixture `glitchwatch`: a session whose verdict can fail the playtest that fed it."""

import os
import re
import uuid
import warnings
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from .connection import DEFAULT_URL
from .gate import Result, judge_session
from .queries import Game
from .session import Session

SETTINGS = {
    "url": f"the service (default: {DEFAULT_URL})",
    "game": "the game's name (default: that of pytest's root folder)",
    "build": "the build under test",
    "profile": "the profile of detectors",
    "baseline": "the baseline that sessions start from",
    "fail_on": "`review` fails playtests on that verdict too",
}
NAME_LENGTH = 100  # of a test's name within its session's, which may have 128 characters

_PLAYTEST = pytest.StashKey[tuple[Session, Game, str]]()


class NotJudgedWarning(UserWarning):
    """A playtest was too short for a verdict."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("glitchwatch")
    for name, meaning in SETTINGS.items():
        variable = f"GLITCHWATCH_{name.upper()}"
        flag = f"--glitchwatch-{name.replace('_', '-')}"
        group.addoption(
            flag, default=os.environ.get(variable), metavar=name.upper(), help=f"{meaning}; also {variable}"
        )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "glitchwatch(**settings): fail_on, or arguments of this playtest's Session")


@pytest.fixture
def glitchwatch(request: pytest.FixtureRequest) -> Iterator[Session]:
    """A fresh Glitchwatch session. The test fails if its verdict is `fail`, or if events were lost."""
    settings: dict[str, Any] = {"url": DEFAULT_URL, "game": request.config.rootpath.name, "fail_on": "fail"}
    settings |= {name: value for name in SETTINGS if (value := request.config.getoption(f"glitchwatch_{name}"))}
    for marker in reversed(list(request.node.iter_markers("glitchwatch"))):
        settings |= marker.kwargs
    if (fail_on := settings.pop("fail_on")) not in ("fail", "review"):
        raise pytest.UsageError(f"Glitchwatch's fail_on is `fail` or `review`, not {fail_on!r}")
    settings["meta"] = {"test": request.node.nodeid, **settings.get("meta", {})}
    name = re.sub(r"[^\w.-]+", "-", request.node.name)[:NAME_LENGTH].strip("-")
    with Session(session=f"{name}-{uuid.uuid4().hex[:12]}", **settings) as session:
        game = Game(settings["url"], settings["game"], api_key=settings.get("api_key"))
        request.node.stash[_PLAYTEST] = session, game, fail_on
        yield session


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, object]:
    """Judged here, and not in the fixture's teardown, so that pytest reports a failure and not an error."""
    try:
        returned = yield
    except Exception as error:
        if _PLAYTEST in item.stash and not isinstance(error, AssertionError):
            item.stash[_PLAYTEST][0].close("crashed")
        raise
    if _PLAYTEST in item.stash:
        _judge(*item.stash[_PLAYTEST])
    return returned


def _judge(session: Session, game: Game, fail_on: str) -> None:
    delivered = session.close()
    stats = session.stats
    if stats.dropped or not delivered:
        pytest.fail(f"Glitchwatch did not get the whole playtest: {stats.last_error or 'timed out'}", pytrace=False)
    if not stats.sent:
        pytest.fail("the playtest tracked no events", pytrace=False)
    report = judge_session(game, session.name, timeout=0)
    result = report.result(fail_on)
    if report.verdict == "learning":
        warnings.warn(NotJudgedWarning(report.summary), stacklevel=1)
    elif result is not Result.PASS:
        pytest.fail(f"Glitchwatch: {report}", pytrace=False)
