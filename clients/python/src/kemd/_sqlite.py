"""Data keys in a SQLite file."""

import os
from contextlib import closing
from typing import Any


class SqliteKeyStore:
    """A `DataKeyStore` in the table kemd_data_keys, which `scope` divides among columns.

    It commits on a connection of its own, so that a rollback cannot lose a key that is still in
    use. SQLite has one writer, so encrypt outside your transactions or give it another file.
    """

    def __init__(self, path: str | os.PathLike[str], scope: str = "") -> None:
        if os.fspath(path) in ("", ":memory:"):
            raise ValueError("data keys need a file, or the values would be lost with them")
        self._path, self._scope = os.path.abspath(path), scope
        self._run(
            "CREATE TABLE IF NOT EXISTS kemd_data_keys"
            " (scope TEXT, id BLOB, envelope BLOB NOT NULL, PRIMARY KEY (scope, id))"
        )

    def get(self, key_id: bytes, /) -> bytes | None:
        query = "SELECT envelope FROM kemd_data_keys WHERE scope = ? AND id = ?"
        return next((row[0] for row in self._run(query, self._scope, key_id)), None)

    def __setitem__(self, key_id: bytes, envelope: bytes, /) -> None:
        self._run("REPLACE INTO kemd_data_keys VALUES (?, ?, ?)", self._scope, key_id, envelope)

    def items(self) -> list[tuple[bytes, bytes]]:
        return self._run("SELECT id, envelope FROM kemd_data_keys WHERE scope = ?", self._scope)

    def _run(self, statement: str, *values: str | bytes) -> list[Any]:
        # Some builds of Python have no sqlite3, and the rest of the package works without it.
        import sqlite3

        with closing(sqlite3.connect(self._path)) as db, db:
            return db.execute(statement, values).fetchall()
