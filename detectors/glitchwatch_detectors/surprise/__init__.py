"""The default detector. It learns how a game's variables go together; docs/detection.md gives the method."""

from glitchwatch_detectors.surprise.detector import Surprise

__all__ = ["Surprise"]
