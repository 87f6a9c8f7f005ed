import json
import logging
import sys
import time
from dataclasses import asdict
from queue import SimpleQueue

from glitchwatch_client import Session

anomalies, errors = SimpleQueue(), SimpleQueue()


class Collector(logging.Handler):
    def emit(self, record):
        errors.put(record.getMessage())


def drain(queue):
    return [queue.get() for _ in range(queue.qsize())]


def remember(anomaly):
    findings = [asdict(finding) for finding in anomaly.findings]
    anomalies.put({"seq": anomaly.seq, "score": anomaly.score, "tick": anomaly.event.get("tick"), "findings": findings})


def native(event):
    for field in {"values", "changes"} & event.keys():
        event[field] = {name: float(value) if isinstance(value, str) else value for name, value in event[field].items()}
    return event


def time_calls(session, first, calls):
    ticks = range(first, first + calls)
    started = time.thread_time_ns()
    for tick in ticks:
        session.track({"gold": tick, "hp": 100, "x": tick * 0.5, "y": 2.5}, entity="p1", tick=tick)
    tracked = time.thread_time_ns()
    for tick in ticks:
        json.dumps({"tick": tick, "entity": "p1", "values": {"gold": tick, "hp": 100, "x": tick * 0.5, "y": 2.5}})
    return {"track": tracked - started, "peer": time.thread_time_ns() - tracked}


def main():
    logging.getLogger("glitchwatch_client").addHandler(Collector())
    for line in sys.stdin.buffer:
        arguments = json.loads(line)
        result = None
        match arguments.pop("do"):
            case "open":
                session = Session(**arguments, on_anomaly=remember)
            case "track":
                result = sum(session.track(**native(event)) for event in arguments["events"])
            case "resync_all":
                session.resync_all()
            case "flush":
                result = session.flush(**arguments)
            case "close":
                result = session.close(**arguments)
            case "time":
                result = time_calls(session, **arguments)
        answer = {"stats": asdict(session.stats), "anomalies": drain(anomalies), "errors": drain(errors)}
        print(json.dumps({"result": result, **answer}), flush=True)


if __name__ == "__main__":
    main()
