"""Everything that works on one store, wired together."""

from collections.abc import Iterator

from glitchwatch.scoring import examples
from glitchwatch.scoring.baselines import Baselines
from glitchwatch.scoring.builds import Builds
from glitchwatch.scoring.catalog import GAMES, Catalog
from glitchwatch.scoring.history import History
from glitchwatch.scoring.incidents import Incidents
from glitchwatch.scoring.limits import DEFAULT_LIMITS, Limits
from glitchwatch.scoring.rollups import Rollups
from glitchwatch.scoring.saved_profiles import Profiles
from glitchwatch.scoring.session_views import SessionViews
from glitchwatch.scoring.sessions import Sessions
from glitchwatch.scoring.setup import Setups
from glitchwatch.store.interface import Store


class Service:
    def __init__(self, store: Store, limits: Limits = DEFAULT_LIMITS) -> None:
        self.store, self.limits = store, limits
        self.history = History(store, limits)
        self.catalog = Catalog(store, limits, self.history)
        self.profiles = Profiles(store, limits)
        self.baselines = Baselines(store, limits)
        setups = Setups(limits, self.history, self.profiles, self.baselines)
        self.sessions = Sessions(store, limits, self.history, self.catalog, setups)
        self.rollups = Rollups(store, self.catalog)
        self.session_views = SessionViews(store, limits, self.catalog, self.rollups)
        self.incidents = Incidents(store, self.rollups)
        self.builds = Builds(store, limits, self.rollups)

    def games(self, after: str | None) -> Iterator[str]:
        return (row.key for row in self.store.rows(GAMES, after))

    def examples(self, game: str, incident: str) -> list[examples.Example]:
        if found := examples.examples_of(self.store, game, incident):
            return found
        # A crash can fall between a commit and the writing of its examples.
        session = self.incidents.get(game, incident).session
        self.sessions.capture_examples(game, session)
        return examples.examples_of(self.store, game, incident)
