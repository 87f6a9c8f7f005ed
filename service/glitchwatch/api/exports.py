"""Anomalies and history as files."""

import csv
import io
from collections.abc import Iterable

import msgspec
from flask import Response, send_file

from glitchwatch.scoring.events import Anomaly, KeptEvent
from glitchwatch.spreadsheets import inert

CSV, JSON_LINES = "text/csv", "application/jsonl"
CSV_COLUMNS = (
    *("seq", "tick", "entity", "type", "cause", "score", "incident", "variable", "kind", "detector"),
    *("observed", "expected_low", "expected_high", "message", "context"),
)


def download(content: bytes, media_type: str, name: str) -> Response:
    printable = "".join(letter if letter.isprintable() and letter not in "/\\" else "_" for letter in name)
    return send_file(io.BytesIO(content), media_type, as_attachment=True, download_name=printable, conditional=False)


def anomalies_csv(anomalies: Iterable[Anomaly]) -> bytes:
    """A row for each anomaly, with its first finding."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(CSV_COLUMNS)
    for anomaly in anomalies:
        finding = anomaly.findings[0]
        where = (
            anomaly.seq,
            anomaly.tick,
            anomaly.entity,
            anomaly.type,
            anomaly.cause,
            anomaly.score,
            anomaly.incident,
        )
        what = (finding.variable, finding.kind, finding.detector, finding.observed, *(finding.expected or ("", "")))
        writer.writerow(map(inert, (*where, *what, finding.message, bytes(anomaly.context or b"").decode())))
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel the encoding


def json_lines(items: Iterable[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(items)


def trace(events: Iterable[KeptEvent]) -> bytes:
    return json_lines(kept.as_sent() for kept in events)
