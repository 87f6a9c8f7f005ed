"""Detectors that compare a point with a set of points: a sliding window of changes, or the rows of a table."""

from glitchwatch_detectors.windows.detector import Model, WindowDetector
from glitchwatch_detectors.windows.window import Window

__all__ = ["Model", "Window", "WindowDetector"]
