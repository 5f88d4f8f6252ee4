"""Saves a call's files before their URLs expire."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import httpx

from ..core.errors import HttpStatusError, MediaError
from ..core.http import Request
from ..core.results import MediaFile
from ..core.style import Timing
from ..safety.call import Safety
from ..safety.caps import capped_body, over_the_cap
from . import labels
from .guard import HTTP, AddressGuard
from .writer import PendingFile, numbered, pending_file

MAX_DOWNLOAD_BYTES = 2 * 2**30
MAX_FILES = 1_000
_EXPIRED_STATUSES = (400, 401, 403, 404, 410)

Refresh = Callable[[], Awaitable[list[MediaFile]]]  # the job's files with new URLs, or none


class Saver:
    def __init__(self, safety: Safety, guard: AddressGuard, folder: Path, cap: int) -> None:
        self.folder = folder
        self._safety = safety
        self._call = safety.call
        self._guard = guard
        self._cap = cap

    async def save_all(self, files: list[MediaFile], refresh: Refresh) -> list[MediaFile]:
        """A file that fails does not stop the later ones."""
        if urls := _urls_of(files):
            self._safety.way_back["unsaved"] = urls
        if len(files) > MAX_FILES:
            too_many = MediaError("too_large", f"{self._call.verb}: the result has over {MAX_FILES} files")
            raise self._partly_saved(too_many, [], files)
        saved, unsaved, errors = [], [], []
        for index in range(len(files)):
            try:
                async with self._call.deadline(max(self._call.timing.timeout_ms, Timing.timeout_ms)):
                    saved.append(await self._save_or_refresh(files, index, refresh))
            except MediaError as error:
                errors.append(error)
                unsaved.append(files[index])
        if errors:
            raise self._partly_saved(errors[0], saved, unsaved)
        return saved

    async def save_body(self, file: MediaFile, response: httpx.Response) -> MediaFile:
        with pending_file(self.folder) as pending:
            async for piece in capped_body(response, self._cap, self._call.verb, "maxDownloadBytes"):
                pending.write(piece)
            return await self._publish(file, pending, response.headers.get("Content-Type", ""))

    async def _save_or_refresh(self, files: list[MediaFile], index: int, refresh: Refresh) -> MediaFile:
        """New URLs take the place of all the old ones in `files`."""
        refreshed = False
        while True:
            try:
                return await self._save(files[index])
            except HttpStatusError as error:
                if error.status not in _EXPIRED_STATUSES:
                    raise
                fresh = [] if refreshed else await refresh()
                if len(fresh) != len(files):
                    message = f"{self._call.verb}: the file's URL has expired: {error}"
                    raise MediaError("expired", message) from None
                files[:], refreshed = fresh, True

    async def _save(self, file: MediaFile) -> MediaFile:
        verb = self._call.verb
        if "path" in file:  # it was the body of a reply, and `save_body` took it as it came
            return file
        if labels.is_inline(file):
            content, label = labels.decode_inline(verb, file)
            if len(content) > self._cap:
                raise over_the_cap(verb, "file", self._cap, "maxDownloadBytes")
            with pending_file(self.folder) as pending:
                pending.write(content)
                return await self._publish(file, pending, label)
        if not HTTP.match(file["url"]):
            raise MediaError("refused", f"{verb}: a result is neither an http(s) URL nor a data: URI")
        request = Request("GET", file["url"], before_hop=self._guard)
        return await self._call.ask(request, partial(self._read_download, file))

    async def _read_download(self, file: MediaFile, response: httpx.Response) -> MediaFile:
        if response.status_code != 200:
            raise await self._call.client.http_error(response)
        return await self.save_body(file, response)

    async def _publish(self, file: MediaFile, pending: PendingFile, label: str) -> MediaFile:
        mime_type, extension = labels.type_and_extension(self._call.verb, pending.head, label)
        path = await pending.publish(numbered(f"{self._call.verb}-{pending.sha256[:16]}", extension))
        saved: MediaFile = {"type": file["type"], "mimeType": self._safety.redactor.text(mime_type)}
        if HTTP.match(file.get("url", "")):
            saved["url"] = file["url"]
        saved.update({"path": str(path), "sizeBytes": pending.size, "sha256": pending.sha256})
        return saved

    def _partly_saved(
        self, error: MediaError, saved: list[MediaFile], unsaved: list[MediaFile]
    ) -> MediaError:
        kept = f" (saved: {', '.join(file['path'] for file in saved)})" if saved else ""
        failure = MediaError(error.code, self._safety.safe_message(error) + kept)
        failure.details = {"files": saved, "unsaved": _urls_of(unsaved)}
        return failure


def _urls_of(files: list[MediaFile]) -> list[str]:
    return [file["url"] for file in files if HTTP.match(file.get("url", ""))]
