"""Where sessions and game-wide tables are kept. A store holds bytes and knows nothing of detectors."""

from pathlib import Path

from glitchwatch.store.interface import Store, StoreError

SQLITE_PREFIX = "sqlite:///"
REDIS_SCHEMES = ("redis", "rediss", "redis+sentinel", "rediss+sentinel", "redis+cluster", "rediss+cluster")


def open_store(url: str) -> Store:
    """Open the store at a URL. Only the driver that it needs is imported."""
    if url.startswith(SQLITE_PREFIX) and url != SQLITE_PREFIX:
        from glitchwatch.store.sqlite import SqliteStore

        return SqliteStore(Path(url.removeprefix(SQLITE_PREFIX)))
    if url.partition("://")[0] in REDIS_SCHEMES:
        from glitchwatch.store.redis import RedisStore

        return RedisStore(url)
    schemes = ", ".join(f"{scheme}://" for scheme in REDIS_SCHEMES)
    raise StoreError(f"a store's URL is {SQLITE_PREFIX}FILE or begins with one of {schemes}")
