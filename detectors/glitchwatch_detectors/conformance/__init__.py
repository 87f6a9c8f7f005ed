"""What every detector must do, plug-ins included. It needs no test framework:

    from glitchwatch_detectors.conformance import check_detector

    def test_conformance():
        check_detector(MyDetector(window=32))

To have a test for each check, parametrise over `CHECKS`. Their time grows with the window, so keep it small.
"""

from glitchwatch_detectors.conformance.checks import CHECKS, check_detector
from glitchwatch_detectors.conformance.session import ConformanceError, Session, frame_of

__all__ = ["CHECKS", "ConformanceError", "Session", "check_detector", "frame_of"]
