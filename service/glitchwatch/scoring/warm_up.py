"""Loads or compiles kernels ahead of the first real event."""

from collections.abc import Iterable

from glitchwatch.scoring.events import Event
from glitchwatch.scoring.profiles import Profile, Rule
from glitchwatch.scoring.scorer import Scorer

EVENTS = 400  # past every detector's own warm-up, so that the kernels that judge and explain run too


def warm_up(profiles: Iterable[Profile]) -> None:
    events = [Event(changes={"a": 1 + at % 3, "b": -2 - at % 5}) for at in range(EVENTS)]
    events.append(Event(changes={"a": 10**6, "c": 1}))
    for profile in (*profiles, Profile([], rules=[Rule("a", max_silence=EVENTS)])):
        Scorer.in_memory(profile).score(events)
