"""What a job has finished: one SQLite table of JSON, which survives a kill. Opening it runs no code."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hpst_desktop.errors import InputError

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"HPST")
_TABLE = "CREATE TABLE entries (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key))"


class Ledger:
    """Keys and values are any plain data. The file stays locked until it is closed or its process dies."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explaining():
            self._database = sqlite3.connect(path, timeout=0, isolation_level=None)
            try:
                self._open()
            except BaseException:
                self.close()
                raise

    def get(self, kind: str, key: Any) -> Any:
        with self._explaining():
            query = "SELECT value FROM entries WHERE kind = ? AND key = ?"
            row = self._database.execute(query, (kind, json.dumps(key))).fetchone()
            return json.loads(row[0]) if row else None

    def put(self, kind: str, key: Any, value: Any) -> None:
        with self._explaining():
            self._database.execute("REPLACE INTO entries VALUES (?, ?, ?)", (kind, json.dumps(key), json.dumps(value)))

    def close(self) -> None:
        self._database.close()

    def _open(self) -> None:
        execute = self._database.execute
        execute("PRAGMA trusted_schema = OFF")
        execute("PRAGMA locking_mode = EXCLUSIVE")  # also spares the log shared memory, which network disks lack
        execute("BEGIN EXCLUSIVE")
        if not execute("SELECT 1 FROM sqlite_master").fetchone():
            execute(_TABLE)
            execute(f"PRAGMA application_id = {_APPLICATION}")
            execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        execute("COMMIT")
        if execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise sqlite3.DatabaseError("it is another program's")
        if (version := execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise InputError(f"{self._path}: record format {version} needs a newer release of HPST Desktop")
        execute("PRAGMA journal_mode = WAL")
        execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, json.JSONDecodeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise InputError(f"{self._path.parents[1]}: another run is using this folder") from error
            advice = "" if isinstance(error, sqlite3.OperationalError) else "; delete it to start afresh"
            raise InputError(f"{self._path}: the record of finished work cannot be used ({error}){advice}") from error
