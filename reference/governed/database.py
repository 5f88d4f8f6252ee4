"""The store's SQLite file: its version, its transactions, and its faults as errors."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from ..core.errors import MediaError
from .locks import POLL_SECONDS, opened_folder

SCHEMA_VERSION = 1
_BUSY_SECONDS = 60


class Database:
    def __init__(self, folder: Path) -> None:
        self._folder, file = folder, folder / "store.sqlite"
        with self.faults(), ExitStack() as undo:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            with opened_folder(folder, locked=True):  # SQLite does not wait while another turns WAL on
                if not (file.exists() and file.stat().st_size):
                    self._require_unused()  # before SQLite opens it, which would delete the log beside it
                self._connection = sqlite3.connect(file, _BUSY_SECONDS, isolation_level=None)
                undo.callback(self.close)
                self._prepare()
            undo.pop_all()

    def _require_unused(self) -> None:
        """A new journal in a used store would pay again for every replay."""
        if (self._folder / "turns").exists() or any(self._folder.glob("files/*/content")):
            raise ValueError(
                "it has been used, but store.sqlite is missing or empty. Restore it, or use a new folder"
            )

    def _prepare(self) -> None:
        [(version,)] = self.query("PRAGMA user_version")
        if version > SCHEMA_VERSION:
            problem = f"it has version {version}, and this one reads {SCHEMA_VERSION}"
            raise ValueError(f"{problem}. Upgrade mediaconform, or use another folder")
        if self.query("PRAGMA quick_check(1)") != [("ok",)]:  # or the damage may show only after paying
            raise ValueError("store.sqlite is damaged. Restore it, or use a new folder")
        if version == 0:
            self._require_unused()
            tables = Path(__file__).with_name("schema.sql").read_text("utf-8")
            self._connection.executescript(f"BEGIN; {tables} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;")
        self.query("PRAGMA journal_mode = WAL")  # so that reading never waits for a writer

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
        with self.faults():
            return self._connection.execute(statement, values).fetchall()

    @asynccontextmanager
    async def writing(self, *, durably: bool = False) -> AsyncIterator[None]:
        """One transaction, whose block must not await. It outlives a kill, and `durably` a power cut."""
        give_up_at = time.monotonic() + _BUSY_SECONDS
        while True:
            with self.writing_if_free(durably=durably) as free:
                if free:
                    yield
                    return
                if time.monotonic() > give_up_at:
                    raise ValueError(f"another process has kept it locked for {_BUSY_SECONDS} seconds")
            await asyncio.sleep(POLL_SECONDS)

    @contextmanager
    def writing_if_free(self, *, durably: bool = False) -> Iterator[bool]:
        """Yield whether a transaction has begun. SQLite's own wait for its lock would block the event loop."""
        with self.faults(), self._connection:
            self.query(f"PRAGMA synchronous = {'FULL' if durably else 'NORMAL'}")
            self.query("PRAGMA busy_timeout = 0")
            try:
                self._connection.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise
            self.query(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
            yield self._connection.in_transaction
