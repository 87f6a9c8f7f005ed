"""Turns the kernels' reports into findings that a tester can read."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from glitchwatch_detectors.contract import Finding, Frame
from glitchwatch_detectors.surprise.layout import KINDS, NOBODY, Records

FEWEST_CASES = 10
"""A smaller count convinces no one, and is left out."""


class Facts(NamedTuple):
    name: str
    observed: float
    level: float
    low: float
    high: float
    held: float
    cases: float
    detail: float
    related: tuple[tuple[str, float], ...]
    """The name and the change of each variable that the expectation came from."""


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e20 else f"{value + 0.0:,.6g}"


def _tidy(value: float) -> float:
    """Without the last digits, which a fitted factor gets wrong."""
    return float(f"{value:.7g}") if abs(value) < 1e6 else float(round(value))


def _moved(facts: Facts) -> str:
    return f"{facts.name} {'rose' if facts.observed > 0 else 'fell'} by {_number(abs(facts.observed))}"


def _company(facts: Facts) -> str:
    parts = [f"{name} {'+' * (change > 0)}{_number(change)}" for name, change in facts.related if change]
    if parts:
        return f"with {' and '.join(parts)} "
    return f"given {' and '.join(name for name, _ in facts.related)}, " if facts.related else ""


def _record(facts: Facts, verb: str) -> str:
    return f"{verb} in {facts.held:.0f} of {facts.cases:.0f} cases" if facts.cases >= FEWEST_CASES else ""


def _expectation(facts: Facts) -> str:
    low, high = facts.low, facts.high
    if low == high == 0:
        return "until now it had not changed"
    if low < 0 < high:
        amount = f"change by {_number(low)} to +{_number(high)}"
    else:
        sizes = dict.fromkeys(_number(size) for size in sorted((abs(low), abs(high))))
        amount = f"{'rise' if high > 0 else 'fall'} by {' to '.join(sizes)}"
    return f"{_company(facts)}it should {amount}{_record(facts, ', a rule that held')}"


def _departure(remark: str) -> Callable[[Facts], str]:
    return lambda facts: f"{_moved(facts)}{remark}; {_expectation(facts)}"


def _overflow(facts: Facts) -> str:
    landing = "" if math.isnan(facts.level) else f" to {_number(facts.level)}"
    return f"{_moved(facts)}{landing}, as if a {math.log2(facts.detail):.0f}-bit integer had wrapped around"


def _out_of_range(facts: Facts) -> str:
    reached = f"{_moved(facts)} to {_number(facts.level)}"
    if math.isnan(facts.detail):
        return f"{reached}, which is not one of the few values that it takes"
    limit = f"{facts.related[0][0]} ({_number(facts.detail)})" if facts.related else _number(facts.detail)
    return f"{reached}; it has never been {'above' if facts.level > facts.detail else 'below'} {limit}"


def _missing(facts: Facts) -> str:
    return f"{facts.name} did not change; {_company(facts)}it should have{_record(facts, ', as it did')}"


def _stuck(facts: Facts) -> str:
    silence, longest = _number(facts.detail), _number(facts.cases)
    return f"{facts.name} has not changed for {silence} ticks; until now it rested for at most {longest}"


def _wrong_rate(facts: Facts) -> str:
    pace = f"{facts.detail:.3g} times as often as" if facts.detail > 1 else f"{1 / facts.detail:.3g} times slower than"
    return f"{facts.name} changes {pace} its usual once in {facts.cases:.3g} ticks"


def _scaled(facts: Facts) -> str:
    if math.isnan(facts.detail):
        count = f"{facts.held:.0f} of {facts.cases:.0f} such changes"
        return f"{_moved(facts)}; {count} have passed the baseline's largest, {_number(facts.high - facts.low)}"
    usual = f"{facts.detail:.4g} times the usual {_number(abs(facts.low))}"
    return f"{_moved(facts)}, {usual}; its changes keep being {facts.detail:.4g} times those of the baseline"


SENTENCES: dict[str, Callable[[Facts], str]] = {
    "jump": _departure(""),
    "broken_relation": _departure(""),
    "sign_flip": _departure(", the wrong way"),
    "doubled": _departure(", as if applied twice"),
    "off_by_one": _departure(", one step too many"),
    "reset": _departure(" to exactly 0"),
    "overflow": _overflow,
    "out_of_range": _out_of_range,
    "unexpected_change": lambda facts: f"{_moved(facts)} in a kind of event that normally leaves it alone",
    "missing_change": _missing,
    "stuck": _stuck,
    "wrong_rate": _wrong_rate,
    "scaled": _scaled,
}


def findings(reports: Records, frame: Frame) -> dict[int, Sequence[Finding]]:
    found: dict[int, Sequence[Finding]] = {}
    names = frame.variables
    for row, v, kind, _, observed, low, high, held, cases, detail, others in reports.tolist():
        related = tuple((names[u], frame.changes.item(row, u)) for u in dict.fromkeys(others.tolist()) if u != NOBODY)
        expected = (_tidy(low), _tidy(high)) if math.isfinite(high - low) else None
        facts = Facts(names[v], observed, frame.levels.item(row, v), low, high, held, cases, detail, related)
        message = SENTENCES[KINDS[kind]](facts)
        finding = Finding(names[v], KINDS[kind], observed, expected, message, tuple(name for name, _ in related))
        found[row] = [*found.get(row, ()), finding]
    return found
