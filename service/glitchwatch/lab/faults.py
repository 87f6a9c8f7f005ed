"""Plants labelled faults in a recording of honest play, so that detection can be measured on any game."""

import logging
import math
import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeGuard

from msgspec.structs import replace

from glitchwatch.lab.files import LabError
from glitchwatch.lab.traces import Trace
from glitchwatch.scoring.events import Event, Number

log = logging.getLogger(__name__)

VARIABLE_SHARE = 0.05  # of a variable's changes; a fault that is more common would be the game's normal behaviour
DECIMALS = 6  # differences of floats are rounded, so that 0.3 - 0.1 and 0.2 are one change
ATTEMPTS = 50  # for each fault wanted; most kinds do not fit most events

Changes = dict[str, float]


@dataclass(frozen=True)
class Move:
    """An honest event that changed something."""

    index: int
    changes: Changes
    levels: Changes
    """The values before the event of all that it could have changed; 0 where it sent `changes`."""


@dataclass(frozen=True)
class Site:
    """Where a fault is to go."""

    move: Move
    variable: str
    step: float
    """The size of the variable's typical change."""
    dice: random.Random

    @property
    def change(self) -> float:
        return self.move.changes.get(self.variable, 0)

    def factor(self) -> int:
        """From 3 to 99, each order of magnitude being as likely."""
        return round(math.exp(self.dice.uniform(math.log(3), math.log(99))))

    def size(self) -> int:
        """Beuneker's three anomaly sizes: 100%, 200% and 1000%."""
        return self.dice.choice((1, 2, 10))

    def sign(self) -> int:
        return 1 if self.change > 0 else -1


def _exit_early(site: Site) -> Changes:
    moved = list(site.move.changes)
    return dict.fromkeys(moved[moved.index(site.variable) :], 0)


def _single(change: Callable[[Site], float]) -> Callable[[Site], Changes]:
    return lambda site: {site.variable: change(site)}


KINDS: dict[str, Callable[[Site], Changes]] = {
    "extrapolation": _single(lambda site: site.change * (1 + site.size())),
    "reset": _single(lambda site: -site.move.levels[site.variable]),
    "function_failure": _exit_early,
    "scale": _single(lambda site: site.change * site.factor()),
    "double": _single(lambda site: site.change * 2),
    "offset": _single(lambda site: site.change + site.size() * site.step),
    "flip": _single(lambda site: -site.change),
    "drop": _single(lambda site: 0),
    "phantom": _single(lambda site: site.dice.choice((-1, 1)) * site.factor() * site.step),
    "overflow": _single(lambda site: site.change - site.sign() * (1 << site.dice.choice((16, 32)))),
}
"""Each kind gives the changes that take the place of the honest ones."""


@dataclass(frozen=True)
class Fault:
    index: int
    """The event's place in the faulty trace, which is its `seq` when that trace is scored."""
    kind: str
    variable: str
    honest: float
    faulty: float


def _is_amount(value: Number) -> TypeGuard[float]:
    return type(value) in (int, float)


def _moves(events: Sequence[Event]) -> Iterator[Move]:
    last: dict[tuple[str | None, str | None], Changes] = defaultdict(dict)
    for index, event in enumerate(events):
        known = last[event.type, event.entity]
        sent = event.values or event.changes or {}
        amounts = {name: value for name, value in sent.items() if _is_amount(value)}
        if event.changes:
            levels: Changes = dict.fromkeys(amounts, 0)
            known.update({name: known[name] + change for name, change in amounts.items() if name in known})
        else:
            levels = {name: known[name] for name in amounts if name in known}
            known.update(amounts)
        if event.despawn:
            known.clear()
        elif not event.resync and (changes := _nonzero({name: amounts[name] - levels[name] for name in levels})):
            yield Move(index, changes, levels)


def _nonzero(changes: Changes) -> Changes:
    return {name: rounded for name, change in changes.items() if change and (rounded := round(change, DECIMALS))}


def _corrupted(event: Event, move: Move, changes: Changes) -> Event | None:
    """The event with other changes; None if it would hold an integer that no game can."""
    values = {name: round(move.levels[name] + change, DECIMALS) for name, change in changes.items()}
    if not all(-(2**63) <= value < 2**64 for value in values.values()):
        return None
    if event.changes:
        return replace(event, changes={**event.changes, **values})
    return replace(event, values={**(event.values or {}), **values})


def plant_faults(
    trace: Trace,
    *,
    seed: int = 0,
    rate: float = 0.01,
    count: int | None = None,
    kinds: Sequence[str] = (),
    variables: Sequence[str] = (),
    warm_up: int = 100,
) -> tuple[Trace, list[Fault]]:
    """Corrupt `count` events, or else a share `rate`, of those that change something after the first `warm_up`.

    Faults are spread evenly over `kinds` and `variables` (default: all), as far as they fit; so fewer may be
    planted than were asked for. None gives a change that honest play gives too, since no one could tell it.
    """
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise LabError(f"there is no fault kind {unknown[0]!r}; choose from {', '.join(KINDS)}")
    if not 0 < rate <= 1:
        raise LabError(f"the rate is a share of the events, not {rate}")
    moves = list(_moves(trace.events))
    honest = {frozenset(move.changes.items()) for move in moves}
    moves = [move for move in moves[warm_up:] if not trace.labels[move.index]]
    if not moves:
        raise LabError(f"no event changes anything after the warm-up of {warm_up} changes")
    moving: dict[str, list[Move]] = defaultdict(list)
    for move in moves:
        for name in move.changes:
            moving[name].append(move)
    if still := [name for name in variables if name not in moving]:
        raise LabError(f"{still[0]!r} never changes after the warm-up; these do: {', '.join(moving)}")

    wanted = count or math.ceil(rate * len(moves))
    share = max(VARIABLE_SHARE, wanted / len(moves))
    room = {name: math.ceil(share * len(moving[name])) for name in variables or moving}
    steps = {name: statistics.median_low(abs(move.changes[name]) for move in moving[name]) for name in room}
    dice = random.Random(seed)
    planted: dict[int, tuple[Event, Fault]] = {}
    for _ in range(ATTEMPTS * min(wanted, len(moves))):
        if len(planted) == wanted or not any(room.values()):
            break
        name, kind = dice.choice([name for name in room if room[name]]), dice.choice(kinds or list(KINDS))
        move = dice.choice(moves if kind == "phantom" else moving[name])
        site, event = Site(move, name, steps[name], dice), trace.events[move.index]
        if move.index in planted or not _fits(kind, site, event):
            continue
        faulty = KINDS[kind](site)
        outcome = _nonzero(move.changes | faulty)
        if outcome and frozenset(outcome.items()) not in honest and (bad := _corrupted(event, move, faulty)):
            planted[move.index] = bad, Fault(move.index, kind, name, site.change, outcome.get(name, 0))
            room[name] -= 1
    if not planted:
        raise LabError("no such fault fits this trace: each would change nothing, or look like honest play")
    if len(planted) < wanted:
        log.warning("only %d of %d faults fit this trace", len(planted), wanted)
    decoys = {move.index for move in dice.sample(moves, len(planted))}
    return _spliced(trace, planted, decoys)


def _fits(kind: str, site: Site, event: Event) -> bool:
    if kind == "phantom":
        return not site.change and site.variable in site.move.levels
    return kind != "reset" or event.values is not None


def _spliced(trace: Trace, planted: Mapping[int, tuple[Event, Fault]], decoys: set[int]) -> tuple[Trace, list[Fault]]:
    """Put the faults in. A resync after each restores the true readings, or the next event would jump back.

    Honest events get as many resyncs, lest those betray the faults.
    """
    result, faults = Trace(trace.name, [], []), []
    for index, (event, label) in enumerate(zip(trace.events, trace.labels, strict=True)):
        if index in planted:
            bad, fault = planted[index]
            faults.append(Fault(len(result.events), fault.kind, fault.variable, fault.honest, fault.faulty))
            label = f"{fault.kind}:{fault.variable}"
        result.events.append(bad if index in planted else event)
        result.labels.append(label)
        if event.values and (index in planted or index in decoys):
            finite = {name: value for name, value in event.values.items() if type(value) is not str}
            result.events.append(Event(event.tick, event.entity, event.type, values=finite, resync=True))
            result.labels.append("")
    return result, faults
