"""Logs as JSON, one object a line."""

import logging
import os
import random
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime

import msgspec

HIDDEN = b"[hidden]"
_USABLE_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)
_QUOTING_REFUSAL = "Invalid request"  # gunicorn goes on to quote the line at fault, which may hold any credential
_requests = logging.getLogger("glitchwatch.requests")

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


def usable_request_id(offered: str | None) -> str:
    """The id that the client or a proxy gave the request, or else a new one."""
    return offered if offered and _USABLE_ID.fullmatch(offered) else random.randbytes(8).hex()


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


class JsonHandler(logging.Handler):
    """Writes to standard error, and blanks secrets wherever a client put them."""

    secrets: Iterable[bytes] = ()

    def emit(self, record: logging.LogRecord) -> None:
        message = _encodable(record.getMessage())
        if message.startswith(_QUOTING_REFUSAL):
            message = message.partition(": ")[0]
        facts = (
            {"exception": _encodable(logging.Formatter().formatException(record.exc_info))} if record.exc_info else {}
        )
        self.write(record.levelno, record.name, message, facts)

    def write(self, level: int, logger: str, message: str, facts: Mapping[str, object]) -> None:
        entry = {
            "time": datetime.now(UTC),
            "level": logging.getLevelName(level).lower(),
            "logger": logger,
            "message": message,
            **facts,
        }
        if current := request_id.get():
            entry["request_id"] = current
        line = msgspec.json.encode(entry)
        for secret in self.secrets:
            line = line.replace(secret, HIDDEN)
        with suppress(OSError):  # a full disk must not fail a batch that is stored
            os.write(sys.stderr.fileno(), line + b"\n")


_handler = JsonHandler()


def log_request(level: int, route: str, facts: Mapping[str, object]) -> None:
    """Without a LogRecord, which would take several times as long as the line itself."""
    if _handler in logging.root.handlers and _requests.isEnabledFor(level):
        _handler.write(level, _requests.name, route, facts)


def configure(level: str, secrets: Iterable[str]) -> None:
    """Take over this process's logs and warnings. Libraries are heard only from warnings up."""
    _handler.secrets = [msgspec.json.encode(secret)[1:-1] for secret in secrets]
    logging.basicConfig(handlers=[_handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("glitchwatch").setLevel(level.upper())
