"""One suite for every store."""

import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from glitchwatch.store import open_store
from glitchwatch.store.interface import ABSENT, TOKEN_BYTES, Append, Commit, Row, Write
from tests.servers import fresh_name, wait_until


@pytest.fixture
def store(store_url):
    return open_store(store_url)


@pytest.fixture
def name():
    return f"{{odd}} näme/{fresh_name()}"


def commit(expected=ABSENT, parts=None, appends=(), lifetime=60, token=None):
    return Commit(expected, token or secrets.token_bytes(TOKEN_BYTES), parts or {}, appends, lifetime)


def advance(store, name, **changes):
    made = commit(store.read(name, []).token, **changes)
    assert store.commit(name, made)
    return made


def test_an_unknown_session_is_empty(store, name):
    store.check()
    assert store.read(name, ["a"]) == store.read(name, None) == (ABSENT, {})
    assert store.read_log(name, "events", 0, 10) == []


def test_parts_are_set_replaced_and_dropped(store, name):
    advance(store, name, parts={"a": b"1", "b": b"\0\xff", "体\0力": b""})
    last = advance(store, name, parts={"a": b"2", "b": None, "never": None})
    assert store.read(name, None) == (last.token, {"a": b"2", "体\0力": b""})
    assert store.read(name, ["a", "b"]).parts == {"a": b"2"}


def test_a_commit_can_hold_many_parts(store, name):
    parts = {f"part{number}": b"%d" % number for number in range(12_000)}
    advance(store, name, parts=parts)
    assert store.read(name, list(parts)).parts == parts
    advance(store, name, parts=dict.fromkeys(parts))
    assert store.read(name, None).parts == {}


def test_a_stale_commit_changes_nothing(store, name):
    first = advance(store, name, parts={"a": b"1"})
    last = advance(store, name, parts={"a": b"2"})
    for expected in (ABSENT, first.token):
        assert not store.commit(name, commit(expected, {"a": b"3"}, [Append("events", 1, b"x", 0)]))
    assert store.read(name, None) == (last.token, {"a": b"2"})
    assert store.read_log(name, "events", 0, 10) == []


def test_a_resent_commit_is_recognised_after_later_ones(store, name):
    first = advance(store, name, parts={"a": b"1"}, appends=[Append("events", 1, b"x", 0)])
    advance(store, name, parts={"a": b"2"})
    assert store.commit(name, first)
    assert store.read(name, None).parts == {"a": b"2"}
    assert store.read_log(name, "events", 0, 10) == [(1, b"x")]


def test_one_of_many_racing_commits_wins(store, name):
    token = advance(store, name).token
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: store.commit(name, commit(token)), range(16))) == 1


def test_a_claim_reserves_the_next_commit(store, name):
    token, mine = advance(store, name).token, secrets.token_bytes(TOKEN_BYTES)
    assert store.claim(name, mine, 60)
    assert not store.claim(name, b"other", 60)
    assert not store.claim(name, b"other", 0)
    assert not store.commit(name, commit(token))
    assert store.commit(name, commit(token, token=mine))
    assert store.commit(name, commit(mine))


@pytest.mark.parametrize("seconds", [0, 0.05])
def test_a_claim_is_let_go_or_runs_out(store, name, seconds):
    assert store.claim(name, b"mine", 60)
    assert store.claim(name, b"mine", seconds)
    wait_until(lambda: store.commit(name, commit()), 5)


def test_logs_are_read_by_position_and_trimmed(store, name):
    for end in (10, 20, 30):
        advance(store, name, appends=[Append("events", end, b"%d" % end, 0)])
    assert store.read_log(name, "events", 9, 2) == [(10, b"10"), (20, b"20")]
    assert store.read_log(name, "events", 10, 9) == [(20, b"20"), (30, b"30")]
    advance(store, name, appends=[Append("events", 40, b"40", 20), Append("anomalies", 1, b"a", 0)])
    assert store.read_log(name, "events", 0, 9) == [(30, b"30"), (40, b"40")]
    assert store.read_log(name, "anomalies", 0, 9) == [(1, b"a")]


@pytest.mark.parametrize("ending", ["deleted", "expired"])
def test_a_session_goes_whole_and_its_name_is_free_again(store, name, ending):
    advance(store, name, parts={"old": b"1"}, appends=[Append("events", 9, b"old", 0)])
    if ending == "deleted":
        store.delete(name)
    else:
        advance(store, name, lifetime=0.05)
        time.sleep(0.1)
    assert store.read(name, None) == (ABSENT, {})
    assert store.read_log(name, "events", 0, 9) == []
    advance(store, name, parts={"new": b"1"}, appends=[Append("events", 1, b"new", 0)])
    store.sweep()
    assert store.read(name, None).parts == {"new": b"1"}
    assert store.read_log(name, "events", 0, 9) == [(1, b"new")]


def test_tables_are_sorted_by_bytes(store, name):
    keys = ["", "(", "A", "a", "a\0b", "a/b", "é", "😀"]
    store.write([Write(name, key, key.encode()) for key in reversed(keys)])
    assert store.count(name) == len(keys)
    assert [row.key for page in store.pages(name, size=3) for row in page] == keys
    assert [row.key for page in store.pages(name, size=2, descending=True) for row in page] == keys[::-1]
    assert store.scan(name, "a", 2) == [Row("a\0b", 0, b"a\0b"), Row("a/b", 0, b"a/b")]
    assert [row.key for row in store.get_many(name, ["é", "none", "A"])] == ["é", "A"]


def test_only_a_higher_version_replaces_a_row(store, name):
    high = 2**53 - 1
    assert store.write([Write(name, "k", b"new", high)])
    assert store.write([Write(name, "k", b"old", high - 1), Write(name, "k", b"same", high), Write(name, "other", b"")])
    assert list(store.rows(name)) == [Row("k", high, b"new"), Row("other", 0, b"")]
    assert store.write([Write(name, "k", None), Write(name, "other", None)])
    assert (store.count(name), store.scan(name, None, 9)) == (0, [])


def test_a_required_write_takes_the_others_with_it(store, name):
    store.write([Write(name, "k", b"1", 1)])
    assert not store.write([Write(name + "2", "other", b""), Write(name, "k", b"again", 1, required=True)])
    assert (store.count(name + "2"), store.get(name, "k")) == (0, Row("k", 1, b"1"))


def test_racing_replacements_get_a_version_each(store, name):
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: store.replace(name, "k", b""), range(20))) == list(range(1, 21))


def test_a_commit_changes_the_catalog_only_if_it_holds(store, name):
    first = commit()._replace(listing=[Write(name, "row", b"first", 1, required=True), Write(name, "other", b"")])
    assert store.commit(name, first) and store.commit(name, first)
    assert not store.commit(name, commit()._replace(listing=[Write(name, "row", b"overtaken", 2)]))
    late = [Write(name, "row", b"late", 1, required=True), Write(name, "other", None)]
    assert store.commit(name, commit(first.token)._replace(listing=late))
    assert store.scan(name, None, 10) == [Row("other", 0, b""), Row("row", 1, b"first")]
