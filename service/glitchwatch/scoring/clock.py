"""Wall-clock time, which is stored as microseconds since 1970. No verdict on an event depends on it."""

import time
from datetime import UTC, datetime

SECOND = 1_000_000


def now() -> int:
    return time.time_ns() // 1000


def moment(microseconds: int) -> datetime:
    return datetime.fromtimestamp(microseconds // 1000 / 1000, UTC)
