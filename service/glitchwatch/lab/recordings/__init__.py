"""Two small recordings of honest play, for the demo, the benchmark's own collection and tests."""

from pathlib import Path

OPENTTD = Path(__file__).with_name("openttd.csv.gz")
VIZDOOM = Path(__file__).with_name("vizdoom.csv.gz")
