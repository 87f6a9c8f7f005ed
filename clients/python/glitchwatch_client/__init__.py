"""Sends a game's variables to Glitchwatch and asks it for verdicts."""

from .events import Anomaly, Finding
from .outbox import Stats
from .queries import Game, ServiceError
from .session import Session
from .watcher import Watcher

__all__ = ["Anomaly", "Finding", "Game", "ServiceError", "Session", "Stats", "Watcher"]
