"""A game's named profiles. Sessions keep a copy of theirs, so these can be changed and deleted freely."""

import msgspec

from glitchwatch.scoring import codec
from glitchwatch.scoring.catalog import GAMES
from glitchwatch.scoring.errors import Conflict, Invalid, NotFound
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.panel import panel_for
from glitchwatch.scoring.profiles import BUILT_IN, Profile, Rule
from glitchwatch.scoring.summary import path
from glitchwatch.store.interface import Store, Write

TYPICAL_WIDTH = 16  # variables at which a profile's cost is checked before any event is known
DELETED = b""  # keeps a name's version counting on


class ProfileDraft(Profile, kw_only=True):
    """A profile as it is PUT. `name` and `version` are ignored, so that one can be read, edited and sent back."""

    name: str = ""
    version: int = 0

    def settings(self) -> Profile:
        return Profile(**{field: getattr(self, field) for field in Profile.__struct_fields__})


class SavedProfile(ProfileDraft, kw_only=True):
    """A profile under its name. Built-in ones have version 0."""


def _named(profile: Profile, name: str, version: int) -> SavedProfile:
    return SavedProfile(*msgspec.structs.astuple(profile), name=name, version=version)


def _check_rule(rule: Rule, field: str) -> None:
    if rule == Rule(rule.variable, rule.type):
        raise Invalid(f"{field}: give at least one of min, max, max_step, monotonic, at_most, max_silence", field=field)
    if rule.min is not None and rule.max is not None and rule.min > rule.max:
        raise Invalid(f"{field}: min is above max, so every value would break it", field=field)


def check_profile(profile: Profile, limits: Limits) -> None:
    if not profile.choices and not profile.rules:
        raise Invalid("detectors: name at least one detector, or give rules", field="detectors")
    for index, rule in enumerate(profile.rules):
        _check_rule(rule, f"rules[{index}]")
        if ignored := {rule.variable, rule.at_most} & set(profile.ignore):
            raise Invalid(
                f"rules[{index}]: {ignored.pop()!r} is ignored, so the rule would never hold it", field="ignore"
            )
    if (cost := panel_for(msgspec.json.encode(profile)).cost(TYPICAL_WIDTH)) > limits.max_event_cost:
        problem = f"these detectors would take about {cost:.0f} µs an event at {TYPICAL_WIDTH} variables"
        limit = f"the limit of {limits.max_event_cost} (max-event-cost)"
        raise Invalid(f"window: {problem}, over {limit}; choose a smaller window or fewer detectors", field="window")


def _table(game: str) -> str:
    return path("profiles", game)


def _check_not_built_in(name: str) -> None:
    if name in BUILT_IN:
        raise Conflict(f"the profile {name} is built in and cannot be changed; save yours under another name")


class Profiles:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits = store, limits

    def get(self, game: str, name: str) -> SavedProfile:
        if name in BUILT_IN:
            return _named(BUILT_IN[name], name, 0)
        row = self._store.get(_table(game), name)
        if row is None or row.value == DELETED:
            raise NotFound(f"game {game!r} has no profile {name!r}; PUT it first, or use {', '.join(BUILT_IN)}")
        return _named(codec.unpack(row.value, Profile), name, row.version)

    def all(self, game: str) -> list[SavedProfile]:
        rows = [row for row in self._store.rows(_table(game)) if row.value != DELETED]
        saved = [_named(codec.unpack(row.value, Profile), row.key, row.version) for row in rows]
        return sorted([*(self.get(game, name) for name in BUILT_IN), *saved], key=lambda profile: profile.name)

    def put(self, game: str, name: str, profile: Profile) -> SavedProfile:
        _check_not_built_in(name)
        check_profile(profile, self._limits)
        self._store.write([Write(GAMES, game, b"")])
        return _named(profile, name, self._store.replace(_table(game), name, codec.pack(profile)))

    def delete(self, game: str, name: str) -> None:
        _check_not_built_in(name)
        self.get(game, name)
        self._store.replace(_table(game), name, DELETED)
