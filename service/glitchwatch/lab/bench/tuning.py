"""Chooses a profile on some sessions, and measures it on the others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from glitchwatch.lab.bench.candidates import Registered
from glitchwatch.lab.bench.data import Session
from glitchwatch.lab.bench.experiments import describe
from glitchwatch.lab.bench.results import Results
from glitchwatch.lab.metrics import Tally
from glitchwatch.scoring.errors import Invalid
from glitchwatch.scoring.limits import DEFAULT_LIMITS
from glitchwatch.scoring.profiles import Profile
from glitchwatch.scoring.saved_profiles import check_profile


@dataclass(frozen=True)
class Tuning:
    choice: str
    profile: Profile
    tuned_on: Sequence[str]
    held_out: Sequence[str]
    tallies: dict[str, Tally]

    def tally(self, sessions: Sequence[str]) -> Tally:
        return sum((self.tallies[name] for name in sessions), Tally())

    def profile_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self.profile)).decode() + "\n"

    def summary(self) -> list[str]:
        lines = [f"Best profile: {self.choice}", f"Tuned on {_listed(self.tuned_on)}: {self.tally(self.tuned_on)}"]
        if not self.held_out:
            return [*lines, "Nothing was held out, so that score flatters it; give two or more traces."]
        return [*lines, f"Held out {_listed(self.held_out)}: {self.tally(self.held_out)}"]


def _listed(sessions: Sequence[str]) -> str:
    return ", ".join(sessions) if len(sessions) <= 3 else f"{len(sessions)} sessions"


def _can_be_put(profile: Profile) -> bool:
    try:
        check_profile(profile, DEFAULT_LIMITS)
    except Invalid:
        return False
    return True


def tune(results: Results) -> Tuning | None:
    """The settings with the best F1 over every other session. The defaults compete too, and win ties."""
    sessions = list(dict.fromkeys(each.data.name for each in results.experiments if isinstance(each.data, Session)))
    tallies: dict[str, dict[str, Tally]] = defaultdict(dict)
    profiles: dict[str, Profile] = {}
    for each in sorted(results.experiments, key=lambda each: not each.is_default):
        result = results.finished.get(each.id)
        if result and result.tally and isinstance(each.candidate, Registered):
            choice = f"{each.candidate.name} with {describe(each.settings)}"
            tallies[choice][each.data.name] = result.tally
            profiles[choice] = each.candidate.profile(each.settings)
    tunings = [
        Tuning(choice, profile, sessions[::2], sessions[1::2], tallies[choice])
        for choice, profile in profiles.items()
        if len(tallies[choice]) == len(sessions) and _can_be_put(profile)
    ]
    return max(tunings, key=lambda tuning: tuning.tally(tuning.tuned_on).f1, default=None)
