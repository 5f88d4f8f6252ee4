"""The folders that a case may use: {dir}, whose files are judged, and {state}, which is the port's own."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from mediaconform.fake_server import content, templates

from ..casefile.case import Case
from ..judge.evidence import FileSeen

_LONG_AGO = 1_000_000_000


@asynccontextmanager
async def case_folders(case: Case, origins: dict[str, str]) -> AsyncIterator[dict[str, str]]:
    """Yield the placeholders' values. Most cases need no folder, and get none."""
    if not case.setting.has_folders:
        yield {}
        return
    root = tempfile.TemporaryDirectory(prefix="mediaconform-", ignore_cleanup_errors=True)
    try:
        yield _fill(Path(root.name).resolve(), case, origins)
    finally:
        # Removing a folder can wait for the disk, and the other cases should not.
        await asyncio.shield(asyncio.to_thread(root.cleanup))


def _fill(root: Path, case: Case, origins: dict[str, str]) -> dict[str, str]:
    places = {name: str(root / name) for name in ("dir", "state")}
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
    for path in _files(folder):
        os.utime(path, (_LONG_AGO, _LONG_AGO))


def read_files(folder: str | None) -> dict[str, FileSeen]:
    found = {}
    for path in _files(folder):
        try:
            seen = FileSeen(path.read_bytes(), path.stat().st_mtime == _LONG_AGO)
        except OSError:  # it vanished, or the port made it unreadable
            seen = FileSeen(b"", untouched=False)
        found[path.relative_to(str(folder)).as_posix()] = seen
    return found


def _files(folder: str | None) -> list[Path]:
    paths = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names] if folder else []
    return sorted(path for path in paths if path.is_file() and not path.is_symlink())
