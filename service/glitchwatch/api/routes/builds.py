"""Build verdicts."""

from marshmallow import Schema, fields

from glitchwatch.api.paging import CountedQuery, Page, one_of, slice_page
from glitchwatch.api.routing import GAME, Routes, service
from glitchwatch.scoring.builds import Build, BuildSummary
from glitchwatch.scoring.verdicts import Grade

routes = Routes("builds", __name__, url_prefix=f"{GAME}/builds", description="Verdicts over many sessions")


class BuildsQuery(CountedQuery):
    verdict = one_of(Grade)


class BuildQuery(Schema):
    against = fields.String(load_default=None, metadata={"description": "Another build to compare rates with."})


@routes.on("GET", "", "read", query=BuildsQuery, answer=Page[BuildSummary])
def list_builds(game: str, cursor: int, limit: int, verdict: Grade | None) -> Page[BuildSummary]:
    """List builds, the newest first"""
    builds = service().builds.newest_first(game)
    return slice_page([build for build in builds if verdict in (None, build.verdict)], cursor, limit)


@routes.on("GET", "/<path:build>", "read", query=BuildQuery, answer=Build)
def get_build(game: str, build: str, against: str | None) -> Build:
    """Get a build's verdict and incidents"""
    return service().builds.get(game, build, against)
