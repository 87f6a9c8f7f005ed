"""The route that games call."""

import re

from flask import Request

from glitchwatch.api import exchange, metrics
from glitchwatch.api.bodies import read_body
from glitchwatch.api.routing import GAME, Routes, service
from glitchwatch.scoring.decoding import decode_batch
from glitchwatch.scoring.errors import Invalid
from glitchwatch.scoring.events import Answer, Batch
from glitchwatch.scoring.retries import Attempt

routes = Routes("events", __name__, url_prefix=GAME, description="Send variable changes and get verdicts")

RULE = "/sessions/<session>/events"
PATH = re.compile(re.sub(r"<(\w+)>", r"(?P<\1>[^/]+)", GAME + RULE))
VERDICT_CHOICES = ["all", "anomalous"]
PARAMETERS = [
    {"in": "query", "name": "verdicts", "schema": {"type": "string", "enum": VERDICT_CHOICES, "default": "all"}},
    {
        "in": "header",
        "name": "Idempotency-Key",
        "description": "A batch that is sent again with the same key is answered again, and learned only once.",
        "schema": {"type": "string"},
    },
]


def _wants_only_anomalous(request: Request) -> bool:
    # By hand, since parsing with a schema would take a tenth of a small batch's time.
    for name, value in request.args.items(multi=True) if request.query_string else ():
        if name != "verdicts" or value not in VERDICT_CHOICES:
            raise Invalid(f"{name}: the only query here is verdicts=all or verdicts=anomalous", field=name)
    return bool(request.query_string) and request.args.get("verdicts") == "anomalous"


@routes.on("POST", RULE, "ingest", body=Batch, answer=Answer, errors=(409, 500), parameters=PARAMETERS)
def post_events(game: str, session: str) -> Answer:
    """Score a batch of events

    The batch is stored whole or not at all. Games and sessions come into being with their first batch.
    """
    request = exchange.current.get().request
    only_anomalous, limits = _wants_only_anomalous(request), service().limits
    body = read_body(request, limits.max_body_bytes)
    key = request.environ.get("HTTP_IDEMPOTENCY_KEY")
    receipt = service().sessions.post(game, session, decode_batch(body, limits), Attempt.of(key, body) if key else None)
    metrics.record_batch(game, receipt)
    return Answer(receipt.outcome.anomalous_verdicts() if only_anomalous else receipt.outcome.verdicts())
