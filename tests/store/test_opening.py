import sqlite3
from contextlib import closing

import pytest

from glitchwatch.store import open_store
from glitchwatch.store.interface import StoreError


@pytest.mark.parametrize("url", ["", "sqlite:///", "sqlite://file.db", "postgres://user:secret@localhost"])
def test_an_unknown_url_names_the_known_ones(url):
    with pytest.raises(StoreError, match="sqlite:///FILE") as error:
        open_store(url)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("statement", ["PRAGMA user_version = 99", "CREATE TABLE another_program (x)"])
def test_a_foreign_sqlite_file_is_left_untouched(tmp_path, statement):
    path = tmp_path / "store.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)
    before = path.read_bytes()
    with pytest.raises(StoreError, match="format"):
        open_store(f"sqlite:///{path}")
    assert path.read_bytes() == before
