"""The one file writer. A file has its name only when it is whole, and media takes the place of no other."""

import asyncio
import hashlib
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..binary import SNIFF_BYTES
from ..core.errors import MediaError

MAX_SUFFIX = 99
_PIECE_BYTES = 2**20


@contextmanager
def pending_file(folder: Path) -> Iterator["PendingFile"]:
    """A temporary file in the folder, which is made if need be. Any fault of the disk is `save_failed`."""
    path = folder / f".{secrets.token_hex(8)}.part"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("x+b") as file:
            yield PendingFile(path, file)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise MediaError("save_failed", f"cannot write in {folder}: {reason}") from None
    finally:
        with suppress(OSError, ValueError):
            path.unlink()


def try_folder(folder: Path) -> None:
    with pending_file(folder) as probe:
        probe.write(b"\0")  # a full disk still takes an empty file


def numbered(stem: str, extension: str) -> Iterator[str]:
    yield f"{stem}.{extension}"
    yield from (f"{stem}-{number}.{extension}" for number in range(2, MAX_SUFFIX + 1))


class PendingFile:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path = path
        self.file = file
        self._digest = hashlib.sha256()
        self.size = 0
        self.head = b""
        self._unwritten: list[bytes | bytearray] = []

    @property
    def sha256(self) -> str:
        return self._digest.hexdigest()

    def write(self, piece: bytes | bytearray) -> None:
        """Once the disk has failed, later pieces are held in memory."""
        self.head += piece[: SNIFF_BYTES - len(self.head)]
        self._unwritten.append(piece)
        if len(self._unwritten) == 1:
            self.file.write(piece)
            self.file.flush()
            self._unwritten.clear()
            self._digest.update(piece)
            self.size += len(piece)

    def read_back(self) -> Iterator[bytes | bytearray]:
        """All that `write` was given, even if the disk failed or the file has another name by now."""
        with open(self.file.fileno(), "rb", closefd=False) as file:
            file.seek(0)
            yield from iter(lambda: file.read(min(_PIECE_BYTES, self.size - file.tell())), b"")
        yield from self._unwritten

    async def publish(self, names: Iterable[str], *, replaces: bool = False) -> Path:
        """Take the first name that is free, or that already has these bytes. `replaces` takes the first anyway."""
        await asyncio.to_thread(os.fsync, self.file.fileno())  # or a power cut could leave a name alone
        for target in map(self._path.with_name, names):
            if replaces:
                return self._path.replace(target)
            if self._take(target) or await asyncio.to_thread(self._is_same, target):
                return target
        raise MediaError("save_failed", f"every name for the file is taken in {self._path.parent}")

    def _take(self, target: Path) -> bool:
        try:
            target.hardlink_to(self._path)  # unlike a rename, this fails if the name is taken
        except OSError:
            if os.path.lexists(target):
                return False
            self._path.rename(target)  # the file system has no links
        return True

    def _is_same(self, target: Path) -> bool:
        if target.is_file() and not target.is_symlink() and target.stat().st_size == self.size:
            with suppress(OSError), target.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        return False
