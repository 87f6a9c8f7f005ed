"""JSON over one kept-alive HTTP connection."""

import gzip
import json
import os
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

Json = dict[str, Any]

DEFAULT_URL = "http://127.0.0.1:8080"
NO_ANSWER = 0
TRANSIENT_STATUSES = frozenset({NO_ANSWER, 408, 429, 502, 503, 504})


class Answer(NamedTuple):
    status: int
    body: Json
    retry_after: float = 0

    def describe(self) -> str:
        detail = self.body.get("detail", "the answer is not from Glitchwatch")
        if self.status == 401:
            detail = f"{detail}; this client reads it from GLITCHWATCH_API_KEY, without its scope"
        return f"{detail} (HTTP {self.status})" if self.status else str(detail)


def game_path(game: str, *segments: str) -> str:
    """A name that would match no route is refused here, as the service could only answer 404."""
    parts = ["games", *map(str, (game, *segments))]
    for kind, name in zip(parts[::2], parts[1::2], strict=False):
        if not name or ("/" in name and kind != "builds"):
            raise ValueError(f"{name!r} cannot name one of the {kind}: it {'holds a /' if name else 'is empty'}")
    return "/v1/" + "/".join(quote(part, safe="") for part in parts)


class Connection:
    """For one thread at a time. A network failure is an answer with the status NO_ANSWER."""

    def __init__(self, url: str, api_key: str | None, timeout: float) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"the service's URL must look like {DEFAULT_URL}, not {url!r}")
        connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._http = connect(parts.hostname, parts.port or connect.default_port, timeout=timeout)
        self._prefix = parts.path.rstrip("/")
        api_key = (api_key or os.environ.get("GLITCHWATCH_API_KEY", "")).strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise ValueError("the API key must be one line of ASCII text")
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}

    def request(
        self, method: str, path: str, body: Json | None = None, headers: Mapping[str, str] | None = None
    ) -> Answer:
        headers = {**self._headers, **(headers or {})}
        data = None
        if body is not None:
            headers |= {"Content-Type": "application/json", "Content-Encoding": "gzip"}
            data = gzip.compress(json.dumps(body, separators=(",", ":")).encode(), compresslevel=1, mtime=0)
        try:
            self._http.request(method, self._prefix + path, data, headers)
            response = self._http.getresponse()
            text = response.read()
        except (OSError, HTTPException) as error:
            self.close()
            return Answer(NO_ANSWER, {"detail": f"no answer from {self._http.host}:{self._http.port}: {error}"})
        retry_after = response.getheader("Retry-After", "")
        return Answer(response.status, _parse_object(text), float(retry_after) if retry_after.isdecimal() else 0)

    def close(self) -> None:
        self._http.close()


def _parse_object(text: bytes) -> Json:
    """A proxy in front of the service may answer with HTML or nothing."""
    try:
        body = json.loads(text)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
