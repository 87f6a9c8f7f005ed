"""What belongs to no one game."""

import inspect
import logging
from typing import Literal

from flask import Response
from msgspec import Struct
from prometheus_client import CONTENT_TYPE_LATEST

from glitchwatch.api import exchange, metrics
from glitchwatch.api.access import Forbidden
from glitchwatch.api.paging import KeyedQuery, Page, keyed_page
from glitchwatch.api.routing import Routes, service
from glitchwatch_detectors.contract import Parameter, Scope
from glitchwatch_detectors.registry import detector_class, detector_names

log = logging.getLogger(__name__)

routes = Routes("system", __name__, description="Games, detectors, probes and metrics")


class Game(Struct):
    game: str


class DetectorInfo(Struct):
    name: str
    description: str
    scopes: tuple[Scope, ...]
    parameters: tuple[Parameter, ...]


class Health(Struct):
    status: Literal["ok"]


@routes.on("GET", "/v1/games", "read", query=KeyedQuery, answer=Page[Game])
def list_games(after: str | None, limit: int) -> Page[Game]:
    """List the games that the key may read"""
    grant = exchange.current.get().grant()
    return keyed_page(((game, Game(game)) for game in service().games(after) if grant.game in (None, game)), limit)


@routes.on("GET", "/v1/detectors", "read", answer=Page[DetectorInfo])
def list_detectors() -> Page[DetectorInfo]:
    """List detectors with their parameters, plug-ins included"""
    detectors = []
    for name in detector_names():
        try:
            kind = detector_class(name)
            summary = (inspect.getdoc(kind) or "").partition("\n\n")[0].replace("\n", " ")
            detectors.append(DetectorInfo(name, summary, kind.scopes, kind.parameters))
        except Exception:
            log.exception("the plug-in detector %s cannot be loaded", name)
    return Page(detectors, None)


@routes.on("GET", "/healthz", None, answer=Health)
def get_health() -> Health:
    """Liveness, which ignores the store"""
    return Health("ok")


@routes.on("GET", "/readyz", None, answer=Health, errors=(503,))
def get_readiness() -> Health:
    """Readiness, which checks the store"""
    service().store.check()
    return Health("ok")


@routes.on("GET", "/metrics", "read", answer={"text/plain": {"type": "string"}})
def get_metrics() -> Response:
    """Prometheus metrics, summed over this replica's workers"""
    if exchange.current.get().grant().game is not None:
        raise Forbidden("metrics name every game, so they need a key that is not tied to one")
    return Response(metrics.exposition(), content_type=CONTENT_TYPE_LATEST)
