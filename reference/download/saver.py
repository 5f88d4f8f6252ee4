"""Saves a call's files before their URLs expire."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path

import httpx
import pybase64

from ..core.errors import HttpStatusError, MediaError
from ..core.http import Request
from ..core.results import MediaFile
from ..core.style import Timing
from ..recovery.faults import PAUSES_FOR_SOMETHING_NEW_MS, once_it_is_there
from ..safety.call import Safety
from ..safety.caps import capped_body, off_the_loop, over_the_cap
from . import inline, labels
from .guard import HTTP, AddressGuard, absolute
from .writer import PendingFile, numbered, pending_file

MAX_DOWNLOAD_BYTES = 2 * 2**30
MAX_FILES = 1_000
MAX_HELD_BYTES = 16 * 2**20
_EXPIRED_STATUSES = (400, 401, 403, 404, 410)

Refresh = Callable[[], Awaitable[list[MediaFile]]]  # the job's files with new URLs, or none


def note_way_back(files: list[MediaFile], safety: Safety) -> None:
    """Make any later error list these files, saved or not."""
    rest, _ = inline.decoded(safety.call.verb, [file for file in files if "path" not in file], safety.quote)
    safety.way_back["files"] = [file for file in files if "path" in file]
    safety.way_back["unsaved"] = [file["url"] for file in rest if HTTP.match(file.get("url", ""))]
    if held := [file for file in rest if "data" in file]:
        safety.way_back["inline"] = held


class Saver:
    def __init__(self, safety: Safety, guard: AddressGuard, folder: Path, cap: int) -> None:
        self.folder = folder
        self._safety = safety
        self._call = safety.call
        self._guard = guard
        self._cap = cap

    async def save_all(self, files: list[MediaFile], refresh: Refresh) -> list[MediaFile]:
        """A file that fails does not stop the later ones."""
        files = self._located(files[: 10 * MAX_FILES])  # or the error alone would hold up the event loop
        saved: dict[int, MediaFile] = {}
        errors = []
        try:
            if len(files) > MAX_FILES:
                raise MediaError("too_large", f"{self._call.verb}: the result has over {MAX_FILES} files")
            for index in range(len(files)):
                try:
                    async with self._call.deadline(max(self._call.timing.timeout_ms, Timing.timeout_ms)):
                        saved[index] = await self._save_or_refresh(files, index, refresh)
                except MediaError as error:
                    errors.append(error)
            if errors:
                raise errors[0]
        except BaseException:
            so_far = [saved.get(index, file) for index, file in enumerate(files)]
            await self._safety.process(note_way_back, so_far, self._safety)
            raise
        return list(saved.values())

    async def receive(self, file: MediaFile, response: httpx.Response) -> MediaFile:
        """For a reply that is the file. It cannot be fetched again, so if the disk fails it comes back inline."""
        pieces, pending = self._pieces(response), None
        try:
            with pending_file(self.folder) as pending, pending.rescuing(MAX_HELD_BYTES):
                return await self._write(pending, file, file["mimeType"], pieces)
        except MediaError as error:
            held = pending.rescued if pending else bytearray()
            if error.code != "save_failed" or held is None:
                raise
            async for piece in pieces:
                held += piece
                if len(held) > MAX_HELD_BYTES:
                    raise
        return {**file, "data": pybase64.b64encode_as_string(held)}

    def _located(self, files: list[MediaFile]) -> list[MediaFile]:
        api = self._call.client.api
        return [{**file, "url": absolute(file["url"], api)} if "url" in file else file for file in files]

    async def _save_or_refresh(self, files: list[MediaFile], index: int, refresh: Refresh) -> MediaFile:
        """New URLs take the place of all the old ones in `files`."""
        refreshed, pauses_ms = False, list(PAUSES_FOR_SOMETHING_NEW_MS)
        while True:
            try:
                return await self._save(files[index])
            except HttpStatusError as error:
                if error.status not in _EXPIRED_STATUSES:
                    raise
                fresh = [] if refreshed else await refresh()
                refreshed = True
                if len(fresh) == len(files):
                    files[:] = self._located(fresh)
                elif error.status == 403 and pauses_ms:  # S3 also says so of a file that it lacks as yet
                    await self._call.wait(pauses_ms.pop(0))
                else:
                    error.code = "expired"
                    error.message = f"{self._call.verb}: the file's URL has expired: {error}"
                    raise

    async def _save(self, file: MediaFile) -> MediaFile:
        verb = self._call.verb
        if "path" in file:  # `receive` has saved it
            return file
        if inline.is_inline(file):
            content, label = await self._safety.process(inline.decode_inline, verb, file)
            if len(content) > self._cap:
                raise over_the_cap(verb, "file", self._cap, "maxDownloadBytes")
            with pending_file(self.folder) as pending:
                pending.write(content)
                return await self._write(pending, file, label)
        if not HTTP.match(file["url"]):
            problem = f"{verb}: a result is neither an http(s) URL nor a data: URI"
            raise MediaError("refused", f"{problem}: {self._safety.quote(file['url'])}")
        request = Request("GET", file["url"], before_hop=self._guard)
        return await once_it_is_there(self._call, request, partial(self._read_download, file))

    async def _read_download(self, file: MediaFile, response: httpx.Response) -> MediaFile:
        if response.status_code != 200:
            raise await self._call.client.http_error(response)
        with pending_file(self.folder) as pending:
            label = response.headers.get("Content-Type", "")
            return await self._write(pending, file, label, self._pieces(response))

    def _pieces(self, response: httpx.Response) -> AsyncIterator[bytes]:
        return capped_body(response, self._cap, self._call.verb, "maxDownloadBytes")

    async def _write(
        self, pending: PendingFile, file: MediaFile, label: str, pieces: AsyncIterator[bytes] | None = None
    ) -> MediaFile:
        verb = self._call.verb
        if pieces:
            async for piece in pieces:
                pending.write(piece)
        identify = partial(labels.type_and_extension, verb, pending.file, label, self._safety.quote)
        mime_type, extension = await off_the_loop(pending.size, identify)
        path = await pending.publish(numbered(f"{verb}-{pending.sha256[:16]}", extension))
        saved: MediaFile = {"type": file["type"], "mimeType": mime_type}
        if HTTP.match(file.get("url", "")):
            saved["url"] = file["url"]
        saved.update({"path": str(path), "sizeBytes": pending.size, "sha256": pending.sha256})
        return saved
