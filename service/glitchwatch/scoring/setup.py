"""Pins a session to its profile and baseline, and rebuilds its models when an algorithm has changed."""

import msgspec

from glitchwatch.scoring import codec
from glitchwatch.scoring.baselines import Baselines
from glitchwatch.scoring.clock import now
from glitchwatch.scoring.errors import Invalid, NotFound, Unreadable
from glitchwatch.scoring.events import Batch
from glitchwatch.scoring.history import History
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.panel import Panel, panel_for
from glitchwatch.scoring.parts import Parts
from glitchwatch.scoring.saved_profiles import Profiles
from glitchwatch.scoring.scorer import Scorer
from glitchwatch.scoring.summary import Summary
from glitchwatch.scoring.totals import Totals
from glitchwatch.scoring.tracks import MODEL_PREFIX

SETUP_PART = "setup"


class _Setup(msgspec.Struct):
    profile: msgspec.Raw
    fingerprint: str


class Setups:
    def __init__(self, limits: Limits, history: History, profiles: Profiles, baselines: Baselines) -> None:
        self._limits, self._history, self._profiles, self._baselines = limits, history, profiles, baselines

    def begin(self, game: str, session: str, batch: Batch, parts: Parts) -> Summary:
        field = "profile"
        try:
            profile = self._profiles.get(game, batch.profile or "default")
            field = "baseline"
            baseline = self._baselines.get(game, batch.baseline).version if batch.baseline else None
        except NotFound as missing:
            raise NotFound(f"{field}: {missing}", field=field) from None
        settings = (profile.name, profile.version, batch.baseline, baseline, batch.meta or {})
        summary = Summary(game, session, batch.build, now(), *settings, Totals())
        self._start(summary, parts, panel_for(msgspec.json.encode(profile.settings())))
        return summary

    def scorer(self, summary: Summary, parts: Parts) -> Scorer:
        setup = codec.unpack(parts.get(SETUP_PART) or b"", _Setup)
        try:
            panel = panel_for(bytes(setup.profile))
        except Invalid as error:
            raise Unreadable(f"this session's profile does not work on this server: {error}") from None
        scorer = Scorer(panel, self._limits, parts, summary.totals)
        if setup.fingerprint != panel.fingerprint:
            self._rebuild(summary, scorer)
        return scorer

    def _start(self, summary: Summary, parts: Parts, panel: Panel) -> None:
        """Give the session the models that it had before its first event."""
        parts.put(SETUP_PART, codec.pack(_Setup(msgspec.Raw(msgspec.json.encode(panel.profile)), panel.fingerprint)))
        summary.totals.variables, summary.totals.unsent = {}, {}
        if summary.baseline and summary.baseline_version:
            learned = self._baselines.learned(summary.game, summary.baseline, summary.baseline_version, panel)
            summary.totals.variables = learned.variables
            summary.totals.unsent = {entity_type: list(names) for entity_type, names in learned.variables.items()}
            for entity_type, model in learned.models.items():
                parts.put(MODEL_PREFIX + entity_type, model)

    def _rebuild(self, summary: Summary, scorer: Scorer) -> None:
        scorer.forget_entities()
        for name in scorer.parts.starting_with(MODEL_PREFIX):
            scorer.parts.put(name, None)
        self._start(summary, scorer.parts, scorer.panel)
        for events in self._history.event_runs(summary):
            scorer.learn(events, events[0].seq)
