"""Artifacts and the journal, in one folder that any number of processes may share.

Invariants: an artifact exists only once its file is whole and on the disk; a generated one appears in the same
transaction as its outcome; whoever has a conversation's turn knows that no other call of it is in flight.
"""

import asyncio
import hashlib
import os
import shutil
import time
import uuid
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager, suppress
from dataclasses import astuple, fields, replace
from pathlib import Path

from ..core.errors import MediaError
from ..core.values import JsonObject
from ..download.writer import PendingFile, pending_file
from . import locks
from .database import Database
from .journal import Journal
from .records import Artifact, Conversation

_CONTENT = "content"
_COLUMNS = ", ".join(each.name for each in fields(Artifact))
_INSERT = f"INSERT INTO artifacts ({_COLUMNS}) VALUES ({', '.join('?' for _ in fields(Artifact))})"


class Store(AbstractContextManager["Store"]):
    def __init__(self, folder: str | os.PathLike[str], rescue_dir: str | os.PathLike[str] | None = None):
        self.rescue_dir = rescue_dir  # for paid media that is not stored. None is the temporary folder
        self._files, self._turns = Path(folder, "files").absolute(), Path(folder, "turns").absolute()
        self._database = Database(self._files.parent)
        self.journal = Journal(self._database)
        with self._database.faults():
            self._files.mkdir(exist_ok=True)
            self._turns.mkdir(exist_ok=True)
            for left in self._turns.iterdir():
                with locks.attempt(left) as abandoned:
                    if abandoned:
                        self._sweep(left.name)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @asynccontextmanager
    async def turn(self, conversation: Conversation) -> AsyncIterator[None]:
        """Wait until no other call of the conversation runs, in any process."""
        while True:
            with ExitStack() as stack:
                with self._database.faults():
                    held = stack.enter_context(locks.attempt(self._turns / conversation.key))
                if held:
                    self._sweep(conversation.key)
                    yield
                    return
            await asyncio.sleep(locks.POLL_SECONDS)

    def _sweep(self, conversation_key: str) -> None:
        for invocation in self.journal.under_way(conversation_key):
            self.discard_unpublished(invocation.id)

    # Reading

    def artifacts(self, conversation: Conversation) -> list[Artifact]:
        return self._where("conversation = ? ORDER BY rowid", conversation.key)

    def artifact(self, conversation: Conversation, id: str) -> Artifact | None:
        return next(iter(self._where("id = ? AND conversation = ?", id.lower(), conversation.key)), None)

    def _where(self, condition: str, *values: object) -> list[Artifact]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM artifacts WHERE {condition}", *values)
        return [replace(found := Artifact(*row), attached=bool(found.attached)) for row in rows]

    def path_of(self, artifact: Artifact) -> Path:
        """For streaming a file that is too large for `read`."""
        return self.folder_of(artifact.id) / _CONTENT

    def read(self, artifact: Artifact) -> bytes:
        with suppress(OSError), self.path_of(artifact).open("rb") as file:
            content = file.read(artifact.size_bytes + 1)
            if hashlib.sha256(content).hexdigest() == artifact.sha256:
                return content
        raise MediaError("invalid_media", f"the file of artifact {artifact.id} is missing or damaged")

    # Writing

    async def add(
        self,
        conversation: Conversation,
        content: bytes | Iterable[bytes],
        media_type: str,
        *,
        run: str | None,
        origin: str = "upload",
        name: str = "",
        expires_at: float | None = None,
        id: str | None = None,
    ) -> Artifact:
        """Keep a file of the host's, such as a user's upload. With no `run`, no tool can use it."""
        try:
            id = str(uuid.UUID(id) if id else uuid.uuid4())
            self.folder_of(id).mkdir()
        except (ValueError, FileExistsError):
            raise MediaError("invalid_argument", f'artifact id "{id}" is taken, or is not a UUID') from None
        except OSError as error:
            raise MediaError("save_failed", f"cannot write in {self._files}: {error.strerror}") from None
        draft = Artifact(id, conversation.key, run, origin, name, media_type, expires_at=expires_at)
        try:
            with pending_file(self.folder_of(id)) as pending:
                for piece in [content] if isinstance(content, bytes) else content:
                    pending.write(piece)
                artifact = replace(draft, size_bytes=pending.size, sha256=pending.sha256)
                await self.publish(pending, artifact)
        finally:
            self.discard_unpublished(id)
        return artifact

    def folder_of(self, id: str) -> Path:
        return self._files / id

    async def publish(
        self, pending: PendingFile, artifact: Artifact, outcome: JsonObject | None = None
    ) -> None:
        """The file and its names reach the disk first. An outcome finishes the invocation of the same id."""
        path = await pending.publish([_CONTENT], replaces=True)  # a link could outlive a kill
        for folder in path.parents[:2]:
            with locks.opened_folder(folder) as descriptor:
                os.fsync(descriptor)
        async with self._database.writing(durably=True):
            self._database.query(_INSERT, *astuple(artifact))
            if outcome:
                self.journal.move_in_transaction(artifact.id, "sent", "finished", outcome)

    async def prune(self, now: float | None = None) -> list[Artifact]:
        """Remove the artifacts that have expired by a Unix time, and return them. The journal stays."""
        expired = self._where("expires_at <= ?", time.time() if now is None else now)
        for artifact in expired:
            # The file goes first, so that the next prune finishes one that was cut short.
            with self._database.faults(), suppress(FileNotFoundError):
                await asyncio.to_thread(shutil.rmtree, self.folder_of(artifact.id))
            async with self._database.writing():
                self._database.query("DELETE FROM artifacts WHERE id = ?", artifact.id)
        return expired

    def discard_unpublished(self, id: str) -> None:
        # An interrupt can come just after the commit, so only the database knows. In doubt, the file stays.
        with suppress(MediaError):
            if not self._where("id = ?", id):
                shutil.rmtree(self.folder_of(id), ignore_errors=True)
