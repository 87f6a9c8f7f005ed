"""Lists and verdicts over 10,000 stored sessions."""

import random
from functools import partial
from statistics import median

import msgspec

from benchmarks.load import deployed, seconds
from benchmarks.throughput import Plays
from glitchwatch.scoring.events import Batch, Event

BUILDS, SESSIONS_A_BUILD, EVENTS = 50, 200, 300
INCIDENTS, FAULTY_SHARE, FAULTS = 100, 0.3, 5
PATHS = (
    *("/sessions", "/sessions?verdict=fail", "/sessions?build=b7", "/sessions/b7-7"),
    *("/builds/b49", "/builds/b48?against=b47", "/builds", "/incidents"),
)


def report(plays: Plays) -> None:
    print(f"\nQueries over {BUILDS} builds of {SESSIONS_A_BUILD} sessions: ms for the first call, and the median after")
    rng = random.Random(1)
    for store in ("redis", "sqlite"):
        with deployed(store) as deployment:
            connection = deployment.connections()[0]
            for number in range(BUILDS * SESSIONS_A_BUILD):
                build, session = divmod(number, SESSIONS_A_BUILD)
                play = rng.choice(plays)
                start = rng.randrange(len(play) - EVENTS)
                causes = rng.sample(range(INCIDENTS), FAULTS * (rng.random() < FAULTY_SHARE))
                faults = [Event(cause=f"cause{cause}", changes={"broken": "NaN"}) for cause in causes]
                batch = Batch([*play[start : start + EVENTS], *faults], f"b{build}")
                connection.post(f"b{build}-{session}", msgspec.json.encode(batch))
            for path in PATHS:
                url = f"/v1/games/bench{path}"
                first, *later = (1000 * seconds(partial(connection.call, "GET", url)) for _ in range(8))
                print(f"  {store:6} {path:26} {first:6.1f} {median(later):6.1f}")
