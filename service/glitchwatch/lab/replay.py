"""Scores trace files through the service's own path, with no server."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from glitchwatch.lab.files import InputError, LabError, bare_name, open_text
from glitchwatch.lab.metrics import Tally
from glitchwatch.lab.traces import Chunk
from glitchwatch.scoring.decoding import check_name
from glitchwatch.scoring.errors import InvalidEvent, NotFound, Refusal
from glitchwatch.scoring.events import Anomaly, Batch, Event
from glitchwatch.scoring.limits import DEFAULT_LIMITS
from glitchwatch.scoring.profiles import BUILT_IN, Profile
from glitchwatch.scoring.saved_profiles import ProfileDraft, check_profile
from glitchwatch.scoring.scorer import Outcome, Scorer
from glitchwatch.scoring.service import Service
from glitchwatch.scoring.verdicts import Ruling, session_ruling
from glitchwatch.store import open_store
from glitchwatch.store.interface import StoreError
from glitchwatch_detectors.contract import ALARM

Score = Callable[[Sequence[Event]], Outcome]


class Sighting(Anomaly, kw_only=True):
    """An anomaly, with its line in the file and the label that it has there."""

    line: int
    label: str = ""


@dataclass(frozen=True)
class Replay:
    """What was found in one file."""

    path: Path
    session: str
    events: int
    sightings: list[Sighting]
    tally: Tally
    ruling: Ruling


def scored(path: Path | str, chunks: Iterable[Chunk], score: Score) -> Iterator[tuple[Chunk, Outcome]]:
    for chunk in chunks:
        try:
            yield chunk, score(chunk.events)
        except InvalidEvent as error:
            raise InputError(path, f"{error.field}: {error.problem}", chunk.lines[error.index]) from None
        except Refusal as refusal:
            raise InputError(path, str(refusal)) from None


def _play(path: Path, session: str, chunks: Iterable[Chunk], score: Score, finish: Callable[[], Ruling]) -> Replay:
    events, tally, sightings = 0, Tally(), []
    for chunk, outcome in scored(path, chunks, score):
        events += len(chunk.events)
        tally += Tally.of(outcome.scores >= ALARM, np.fromiter(map(bool, chunk.labels), bool))
        for anomaly in outcome.anomalies:
            at = anomaly.seq - outcome.first_seq
            sightings.append(Sighting(**msgspec.structs.asdict(anomaly), line=chunk.lines[at], label=chunk.labels[at]))
    return Replay(path, session, events, sightings, tally, finish())


def _is_profile_file(name: str) -> bool:
    return name.lower().endswith(".json")


def read_profile(path: Path) -> Profile:
    """A profile as it would be PUT, or as GET gives it."""
    with open_text(path) as file:
        try:
            profile = msgspec.json.decode(file.lines.read(), type=ProfileDraft).settings()
            check_profile(profile, DEFAULT_LIMITS)
        except (msgspec.DecodeError, RecursionError, Refusal) as error:
            raise InputError(path, f"it is not a valid profile: {error}") from None
    return profile


class Player:
    """Replays files in memory, and keeps nothing."""

    def __init__(self, profile: str) -> None:
        if profile not in BUILT_IN and not _is_profile_file(profile):
            raise LabError(f"there is no profile {profile!r}; choose from {', '.join(BUILT_IN)}, or name a .json file")
        self.profile = BUILT_IN.get(profile) or read_profile(Path(profile))

    def play(self, path: Path, session: str, chunks: Iterable[Chunk]) -> Replay:
        scorer = Scorer.in_memory(self.profile)
        return _play(path, session, chunks, scorer.score, lambda: session_ruling(scorer.totals))


class StoringPlayer:
    """Replays each file into a store, as a closed session. A file that fails leaves no session behind."""

    def __init__(self, service: Service, game: str, profile: str, build: str | None, baseline: str | None) -> None:
        for field, name in (("game", game), ("build", build)):
            if name is not None:
                check_name(field, name, service.limits)
        if _is_profile_file(profile):
            settings = read_profile(Path(profile))
            # Named after its content too, so that it replaces no profile that the game uses.
            profile = f"{bare_name(Path(profile))}-{hashlib.sha256(msgspec.json.encode(settings)).hexdigest()[:8]}"
            service.profiles.put(game, profile, settings)
        self.profile = service.profiles.get(game, profile).settings()
        self._service, self._game, self._opening = service, game, Batch([], build, profile, baseline)

    def play(self, path: Path, session: str, chunks: Iterable[Chunk]) -> Replay:
        sessions, game, stored = self._service.sessions, self._game, 0
        check_name("session", session, self._service.limits)
        with suppress(NotFound):
            sessions.summary(game, session)
            raise LabError(f"game {game!r} already has a session {session!r}; choose another --session or --game")

        def score(events: Sequence[Event]) -> Outcome:
            nonlocal stored
            batch = msgspec.structs.replace(self._opening, events=events, first_seq=stored)
            outcome = sessions.post(game, session, batch).outcome
            stored += len(events)
            return outcome

        def finish() -> Ruling:
            view = self._service.session_views.of(sessions.close(game, session, "completed"))
            return Ruling(view.verdict, view.reason)

        try:
            return _play(path, session, chunks, score, finish)
        except (LabError, KeyboardInterrupt):
            if stored:
                sessions.delete(game, session)
            raise


@contextmanager
def open_player(
    store: str | None, game: str, profile: str, build: str | None, baseline: str | None
) -> Iterator[Player | StoringPlayer]:
    try:
        yield StoringPlayer(Service(open_store(store)), game, profile, build, baseline) if store else Player(profile)
    except (Refusal, StoreError) as error:
        raise LabError(str(error)) from error
