"""How much one worker takes on. `serve` makes a flag of each; unlike the limits, none can change a verdict."""

from dataclasses import dataclass, field

from glitchwatch.scoring.limits import MIB


@dataclass(frozen=True)
class Capacity:
    max_requests: int = field(
        default=256, metadata={"help": "Requests waiting or at work in a worker; half of them for one session."}
    )
    max_request_bytes: int = field(
        default=128 * MIB, metadata={"help": "Bytes of bodies that a worker holds; half of them for one session."}
    )
    client_timeout: int = field(default=60, metadata={"help": "Seconds that a client may take to send a request."})


DEFAULT_CAPACITY = Capacity()

CROWDED_CLIENT_SECONDS = 2
"""Stands in for `client_timeout` while clients hold all of a worker's threads."""
