"""The web UI: static files that hold no data, and read all of it from the API."""

import gzip
import mimetypes
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from flask import Blueprint, Response, request

PLOTLY_MAX_AGE = 7 * 86_400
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

pages = Blueprint("web", __name__, static_folder="static", static_url_path="/static")


@cache
def _plotly_script(gzipped: bool) -> bytes:
    file = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    script = COMPILE_HINT + Path(str(file)).read_bytes()
    return gzip.compress(script, compresslevel=4, mtime=0) if gzipped else script


@pages.get("/")
def index() -> Response:
    return pages.send_static_file("index.html")


@pages.get("/static/plotly.js")
def plotly() -> Response:
    gzipped = bool(request.accept_encodings["gzip"])
    response = Response(_plotly_script(gzipped), mimetype="text/javascript")
    if gzipped:
        response.content_encoding = "gzip"
    response.vary.add("Accept-Encoding")
    response.cache_control.max_age = PLOTLY_MAX_AGE
    response.add_etag()
    response.make_conditional(request)
    return response


@pages.after_request
def secure(response: Response) -> Response:
    response.headers.update(SECURITY_HEADERS)
    return response
