"""Work on recorded files: reading them, planting faults, and comparing detectors."""
