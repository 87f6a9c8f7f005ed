"""Assembles the Flask application."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import version

from flask import Blueprint, Flask, Response
from flask_smorest import Api

from glitchwatch.api import openapi, problems
from glitchwatch.api.access import Access
from glitchwatch.api.capacity import DEFAULT_CAPACITY, Capacity
from glitchwatch.api.lifecycle import Lifecycle
from glitchwatch.api.routes import builds, events, incidents, sessions, settings, system
from glitchwatch.api.routing import AnyText
from glitchwatch.scoring.limits import DEFAULT_LIMITS, Limits
from glitchwatch.scoring.service import Service


class _Api(Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = None  # each route declares its errors


def _with_routes(app: Flask) -> Api:
    app.config.update(API_TITLE="Glitchwatch", API_VERSION=version("glitchwatch"), OPENAPI_VERSION="3.1.0")
    app.url_map.merge_slashes = False
    app.url_map.converters["path"] = AnyText
    api = _Api(app)
    for module in (events, sessions, builds, incidents, settings, system):
        api.register_blueprint(module.routes)
    return api


@cache
def openapi_yaml(limits: Limits = DEFAULT_LIMITS) -> str:
    return openapi.document(_with_routes(Flask(__name__, static_folder=None)), limits)


def create_app(
    service: Service, access: Access, pages: Iterable[Blueprint] = (), capacity: Capacity = DEFAULT_CAPACITY
) -> Flask:
    """`pages` hold no data, and are served without a key."""
    app = Flask(__name__, static_folder=None)
    _with_routes(app)
    problems.install(app)
    app.wsgi_app = Lifecycle(app, service, access, capacity)  # type: ignore[method-assign]
    app.add_url_rule(
        "/openapi.yaml", "openapi", lambda: Response(openapi_yaml(service.limits), mimetype="application/yaml")
    )
    for blueprint in pages:
        app.register_blueprint(blueprint)
    return app
