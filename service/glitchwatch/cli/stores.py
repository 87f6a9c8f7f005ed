"""The address of a store, as the commands take it."""

from urllib.parse import urlencode

from glitchwatch.store import SQLITE_PREFIX


def with_password(url: str, password: str | None) -> str:
    if not password or url.startswith(SQLITE_PREFIX):
        return url
    return f"{url}{'&' if '?' in url else '?'}{urlencode({'password': password})}"
