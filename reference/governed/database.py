"""The store's SQLite file: its version, its transactions, and its faults as errors."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..core.errors import MediaError
from .locks import holding_folder

SCHEMA_VERSION = 1
_BUSY_SECONDS = 60


class Database:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self.faults(), ExitStack() as undo:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(folder / "store.sqlite", _BUSY_SECONDS, isolation_level=None)
            undo.callback(self.close)
            with holding_folder(folder):  # SQLite does not wait for another process that is turning WAL on
                self._prepare()
            undo.pop_all()

    def _prepare(self) -> None:
        [(version,)] = self.query("PRAGMA user_version")
        if version > SCHEMA_VERSION:
            problem = (
                f"the store in {self._folder} has version {version}, and this one reads {SCHEMA_VERSION}"
            )
            raise MediaError("save_failed", f"{problem}. Upgrade mediaconform, or use another folder")
        self.query("PRAGMA synchronous = NORMAL")
        self.query("PRAGMA journal_mode = WAL")
        if version == 0:
            tables = Path(__file__).with_name("schema.sql").read_text("utf-8")
            self._connection.executescript(f"BEGIN; {tables} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;")

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", None) or error
            raise MediaError("save_failed", f"cannot use the store in {self._folder}: {reason}") from None

    def query(self, statement: str, *values: object) -> list[Any]:
        """Alone, a change outlives a kill, but perhaps not a power cut."""
        with self.faults():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def durably(self) -> Iterator[None]:
        """One transaction, which is on the disk when the block ends."""
        self.query("PRAGMA synchronous = FULL")
        try:
            with self.faults(), self._connection:
                self.query("BEGIN IMMEDIATE")
                yield
        finally:
            self.query("PRAGMA synchronous = NORMAL")
