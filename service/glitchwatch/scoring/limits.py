"""Every bound that an operator can set. `serve` makes a flag of each."""

from dataclasses import dataclass, field

MIB = 2**20
DAY = 86_400


def _limit(default: int, meaning: str) -> int:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Limits:
    max_body_bytes: int = _limit(8 * MIB, "Bytes in a request body, after gzip too.")
    max_events: int = _limit(10_000, "Events in a batch.")
    max_variables: int = _limit(256, "Variables in a session.")
    max_types: int = _limit(64, "Types in a session.")
    max_name_length: int = _limit(128, "Characters in a name.")
    max_context_bytes: int = _limit(2048, "Bytes in an event's context.")
    max_meta_bytes: int = _limit(8192, "Bytes in a session's meta.")
    max_entities: int = _limit(20_000, "Live entities in a session; past it the idlest are forgotten.")
    max_entity_bytes: int = _limit(64 * MIB, "Bytes for a session's live entities; past it the idlest are forgotten.")
    max_event_cost: int = _limit(20_000, "Estimated microseconds that a profile may take for one event.")
    max_open_sessions: int = _limit(50_000, "Open sessions in all games.")
    max_baseline_events: int = _limit(500_000, "Events that a baseline is learned from.")
    kept_events: int = _limit(30_000, "Latest events that a session keeps.")
    kept_anomalies: int = _limit(5_000, "Latest anomalies that a session keeps.")
    session_lifetime: int = _limit(14 * DAY, "Seconds from a session's last event until it expires.")
    abandon_after: int = _limit(1800, "Seconds of silence after which an open session is abandoned.")
    cache_bytes: int = _limit(32 * MIB, "Bytes of models that a worker caches.")


DEFAULT_LIMITS = Limits()
