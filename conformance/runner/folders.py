"""The folders that a case may use: {dir}, whose files are judged, and {state}, which is the port's own."""

import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from mediaconform.fake_server import content, templates

from ..casefile.case import Case
from ..judge.evidence import FileSeen

_MEMORY = "/dev/shm"
_ROOM_BYTES = 2**31
_LONG_AGO = 1_000_000_000
# To remove a folder can wait for the disk, and no case should. Python waits for this thread before it exits.
_REMOVER = ThreadPoolExecutor(1)


def folder_in_memory() -> str | None:
    """There a port's fsync costs nothing. None if it is small, or if the user has chosen the temporary folder."""
    with suppress(OSError):
        if (
            "TMPDIR" not in os.environ
            and os.access(_MEMORY, os.W_OK)
            and shutil.disk_usage(_MEMORY).free > _ROOM_BYTES
        ):
            return _MEMORY
    return None


@asynccontextmanager
async def case_folders(
    case: Case, origins: dict[str, str], parent: str | None
) -> AsyncIterator[dict[str, str]]:
    """Yield the placeholders' values. Most cases need no folder, and get none."""
    if not case.setting.has_folders:
        yield {}
        return
    root = tempfile.TemporaryDirectory(prefix="mediaconform-", dir=parent, ignore_cleanup_errors=True)
    try:
        yield _fill(os.path.realpath(root.name), case, origins)
    finally:
        _REMOVER.submit(root.cleanup)


def _fill(root: str, case: Case, origins: dict[str, str]) -> dict[str, str]:
    places = {name: f"{root}/{name}" for name in case.setting.folders}
    for folder in places.values():
        Path(folder).mkdir()
    for name, entry in templates.fill(case.files, places | origins).items():
        path = Path(places["dir"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if "symlink" in entry:
            path.symlink_to(entry["symlink"])
        elif "bytes" in entry:
            with path.open("wb") as file:
                file.writelines(content.pieces(entry["bytes"]))
        else:
            path.mkdir(exist_ok=True)
    return places


def age_files(folder: str | None) -> None:
    """Backdate the files, so that any later write shows, however coarse the file system's clock."""
    for file in _files(folder):
        os.utime(file, (_LONG_AGO, _LONG_AGO))


def read_files(folder: str | None) -> dict[str, FileSeen]:
    found = {}
    for file in _files(folder):
        try:
            seen = FileSeen(Path(file).read_bytes(), file.stat().st_mtime == _LONG_AGO)
        except OSError:  # it vanished, or the port made it unreadable
            seen = FileSeen(b"", untouched=False)
        found[file.path.removeprefix(f"{folder}/")] = seen
    return found


def _files(folder: str | None) -> list[os.DirEntry[str]]:
    files, pending = [], [folder] if folder else []
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif entry.is_file(follow_symlinks=False):
                    files.append(entry)
    return sorted(files, key=lambda file: file.path)
