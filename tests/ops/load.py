"""Clients that keep sending through faults, and the proof afterwards that no harm was done."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import requests

from tests.plays import NAN, shop
from tests.servers import fresh_name, wait_until

BATCH, MOST_BATCHES = 25, 1000  # within what a session keeps
PAUSE_SECONDS = 0.02
COUNTS = ("events", "anomalies", "incidents", "verdict", "state")


def play(writer, batch):
    events = shop(BATCH, seed=f"{writer} {batch}")
    events[-1] = {3: NAN, 6: {"changes": {"gold": 9000 * batch, "potions": 1}}}.get(batch % 7, events[-1])
    return [event | {"context": [writer, batch, at]} for at, event in enumerate(events)]


class Writer:
    """Sends each batch until a replica takes it. Alone in a session, it also goes back over any gap."""

    def __init__(self, number, session, games, alone):
        self.number, self.session, self._games, self._alone = number, session, cycle(games), alone
        self.answers, self.retries, self.gaps = [], 0, 0

    def run(self, stopping):
        while not stopping.wait(PAUSE_SECONDS) and len(self.answers) < MOST_BATCHES:
            response = self._post(len(self.answers))
            if response.status_code == 409 and self._alone:
                kept, torn = divmod(response.json()["next_seq"], BATCH)
                assert not torn and kept < len(self.answers)
                self.answers, self.gaps = self.answers[:kept], self.gaps + 1
            else:
                assert response.status_code == 200, response.text
                self.answers.append(response.json()["verdicts"])

    def _post(self, batch):
        body = {"build": "1", "events": play(self.number, batch)} | (
            {"first_seq": batch * BATCH} if self._alone else {}
        )
        key, deadline = {"Idempotency-Key": f"{self.number}-{batch}"}, time.monotonic() + 120
        while time.monotonic() < deadline:
            try:
                response = next(self._games).call("POST", f"/sessions/{self.session}/events", body, headers=key)
                if response.status_code not in (429, 503):
                    return response
            except requests.RequestException:
                pass
            self.retries += 1
            time.sleep(PAUSE_SECONDS)
        raise TimeoutError("no replica took the batch")


class Load:
    """Inside a `with`, `alone` writers have a session each, and `together` more share one."""

    def __init__(self, replicas, alone=3, together=0):
        name = fresh_name()
        self.games = [replica.game(name) for replica in replicas]
        self.writers = [Writer(n, f"own-{n}", self.games, alone=True) for n in range(alone)]
        self.writers += [Writer(alone + n, "shared", self.games, alone=False) for n in range(together)]
        self._stopping, self._pool = threading.Event(), ThreadPoolExecutor(len(self.writers))

    def __enter__(self):
        self._running = [self._pool.submit(writer.run, self._stopping) for writer in self.writers]
        self.await_more("answers")
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for running in self._running:
            running.result()
        self._pool.shutdown()

    def await_more(self, what, of=all):
        """Wait until `of` the writers have had two more `answers`, or `retries`."""

        def counts():
            assert not any(running.done() and (running.result() or True) for running in self._running)
            return [len(writer.answers) if what == "answers" else writer.retries for writer in self.writers]

        before = counts()
        wait_until(lambda: of(now >= then + 2 for now, then in zip(counts(), before, strict=True)), 120)

    def assert_as_calm(self, calm):
        """Each event is stored once, and all is as in `calm`, a game on another store that gets the same events."""
        game = self.games[0]
        for session in {writer.session for writer in self.writers}:
            answered = [
                pair
                for writer in self.writers
                if writer.session == session
                for batch, verdicts in enumerate(writer.answers)
                for pair in zip(play(writer.number, batch), verdicts, strict=True)
            ]
            events, verdicts = zip(*sorted(answered, key=lambda pair: pair[1]["seq"]), strict=True)
            assert calm.send(session, events, build="1") == list(verdicts)
            kept = game.call("GET", f"/sessions/{session}/events?format=jsonl").text.splitlines()
            assert [json.loads(line)["context"] for line in kept] == [event["context"] for event in events]
            assert counts_of(game.get(f"/sessions/{session}")) == counts_of(calm.get(f"/sessions/{session}"))
        assert lists_of(calm)[1], "the play holds no anomaly"
        wait_until(lambda: lists_of(game) == lists_of(calm))


def counts_of(session):
    return [session[name] for name in COUNTS]


def lists_of(game):
    sessions = {each["session"]: counts_of(each) for each in game.get("/sessions")["items"]}
    return sessions, {each["id"]: each["count"] for each in game.get("/incidents")["items"]}
