"""Profiles and baselines."""

from flask import Response

from glitchwatch.api import exchange
from glitchwatch.api.bodies import read_body
from glitchwatch.api.exports import download
from glitchwatch.api.paging import CountedQuery, Page, slice_page
from glitchwatch.api.routing import GAME, Routes, body_as, service
from glitchwatch.scoring import baseline_sources
from glitchwatch.scoring.baseline_sources import FILE_SIZE_IN_BODIES, BaselineSource
from glitchwatch.scoring.baselines import Baseline
from glitchwatch.scoring.saved_profiles import ProfileDraft, SavedProfile

routes = Routes("settings", __name__, url_prefix=GAME, description="Profiles and baselines")

BYTES = "application/octet-stream"
BASELINE_FILE = {BYTES: {"type": "string", "format": "binary"}}


@routes.on("GET", "/profiles", "read", query=CountedQuery, answer=Page[SavedProfile])
def list_profiles(game: str, cursor: int, limit: int) -> Page[SavedProfile]:
    """List profiles, with the built-in ones"""
    return slice_page(service().profiles.all(game), cursor, limit)


@routes.on("GET", "/profiles/<name>", "read", answer=SavedProfile)
def get_profile(game: str, name: str) -> SavedProfile:
    """Get a profile"""
    return service().profiles.get(game, name)


@routes.on("PUT", "/profiles/<name>", "admin", body=ProfileDraft, answer=SavedProfile, errors=(409,))
def put_profile(game: str, name: str) -> SavedProfile:
    """Save a new version of a profile

    Sessions that have begun keep the version that they began with.
    """
    return service().profiles.put(game, name, body_as(ProfileDraft).settings())


@routes.on("DELETE", "/profiles/<name>", "admin", errors=(409,))
def delete_profile(game: str, name: str) -> None:
    """Delete a profile"""
    service().profiles.delete(game, name)


@routes.on("GET", "/baselines", "read", query=CountedQuery, answer=Page[Baseline])
def list_baselines(game: str, cursor: int, limit: int) -> Page[Baseline]:
    """List baselines"""
    return slice_page(service().baselines.all(game), cursor, limit)


@routes.on("GET", "/baselines/<name>", "read", answer=Baseline)
def get_baseline(game: str, name: str) -> Baseline:
    """Get a baseline"""
    return service().baselines.get(game, name)


@routes.on("PUT", "/baselines/<name>", "admin", body=BaselineSource, answer=Baseline, errors=(409, 500))
def put_baseline(game: str, name: str) -> Baseline:
    """Learn a new version of a baseline from good sessions

    Sessions that have begun keep the version that they began with.
    """
    return service().baselines.put(game, name, baseline_sources.runs_from(service(), game, body_as(BaselineSource)))


@routes.on("DELETE", "/baselines/<name>", "admin", errors=(409,))
def delete_baseline(game: str, name: str) -> None:
    """Delete a baseline"""
    service().baselines.delete(game, name)


@routes.on("GET", "/baselines/<name>/file", "read", answer=BASELINE_FILE)
def export_baseline(game: str, name: str) -> Response:
    """Export a baseline as a file"""
    runs = service().baselines.runs(game, name, service().baselines.get(game, name).version)
    return download(baseline_sources.write_file(runs), BYTES, f"{name}.baseline.gz")


@routes.on("PUT", "/baselines/<name>/file", "admin", body=BASELINE_FILE, answer=Baseline, errors=(409, 500))
def import_baseline(game: str, name: str) -> Baseline:
    """Import an exported file as a new version of a baseline"""
    limits = service().limits
    file = read_body(exchange.current.get().request, FILE_SIZE_IN_BODIES * limits.max_body_bytes)
    return service().baselines.put(game, name, baseline_sources.read_file(file, limits))
