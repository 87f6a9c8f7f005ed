"""The web UI: static files that hold no data, and read all of it from the API."""

import gzip
import hashlib
import mimetypes
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from flask import Blueprint, Response, abort, request, send_from_directory

STATIC = Path(__file__).with_name("static")
MAX_AGE = 30 * 86_400
# With this first line Chromium compiles the library in the background, while the page shows its verdict.
COMPILE_HINT = b"//# allFunctionsCalledOnLoad\n"
# plotly.js adds an empty <style> element and fills it through the CSS object model. This is the hash of "".
# Its styles for maps stay blocked, which browsers note in their console.
EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {EMPTY_STYLE}; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}

# Windows' registry often calls scripts text/plain, and browsers refuse to run modules of that type.
mimetypes.add_type("text/javascript", ".js")

pages = Blueprint("web", __name__)


@cache
def _edition() -> str:
    """A digest of the static files. It is in their addresses, so browsers keep them and still see each upgrade."""
    files = sorted(path for path in STATIC.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:12]


@cache
def _plotly_script(gzipped: bool) -> bytes:
    file = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    script = COMPILE_HINT + Path(str(file)).read_bytes()
    return gzip.compress(script, compresslevel=4, mtime=0) if gzipped else script


@pages.get("/")
def index() -> Response:
    page = (STATIC / "index.html").read_text(encoding="utf-8").replace("EDITION", _edition())
    return Response(page, headers={"Cache-Control": "no-cache"})


@pages.get("/static/<edition>/<path:name>")
def static_file(edition: str, name: str) -> Response:
    if edition != _edition():  # during a rolling upgrade, one release's file must not be cached as another's
        abort(404)
    return send_from_directory(STATIC, name, max_age=MAX_AGE)


@pages.get("/static/plotly.js")
def plotly() -> Response:
    gzipped = bool(request.accept_encodings["gzip"])
    response = Response(_plotly_script(gzipped), mimetype="text/javascript")
    if gzipped:
        response.content_encoding = "gzip"
    response.vary.add("Accept-Encoding")
    response.cache_control.max_age = MAX_AGE
    response.add_etag()
    response.make_conditional(request)
    return response


@pages.after_request
def secure(response: Response) -> Response:
    response.headers.update(SECURITY_HEADERS)
    return response
