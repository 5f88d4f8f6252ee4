"""Saves a call's files before their URLs expire."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path

import httpx

from ..core.errors import HttpStatusError, MediaError
from ..core.http import Request
from ..core.results import MediaFile
from ..core.values import JsonObject
from ..recovery.faults import PAUSES_FOR_SOMETHING_NEW_MS, once_it_is_there
from ..safety.caps import OverTheCapError, capped_body, off_the_loop
from ..session import Session
from . import inline
from .guard import HTTP, absolute
from .labels import Label, type_and_extension
from .writer import PendingFile, numbered, pending_file

MAX_DOWNLOAD_BYTES = 2 * 2**30
MAX_FILES = 1_000
MAX_TRIES = 10
LEAST_MS_FOR_A_FILE = 600_000
# The largest file that an error hands back. A URL can be fetched again, and a paid reply cannot.
KEPT_OF_A_DOWNLOAD, KEPT_OF_A_REPLY = 16 * 2**20, 512 * 2**20
_EXPIRED_STATUSES = (400, 401, 403, 404, 410)

Pieces = AsyncIterator[bytes]
Refresh = Callable[[], Awaitable[list[MediaFile]]]  # the job's files with new URLs, or none


def note_way_back(files: list[MediaFile], way_back: JsonObject) -> None:
    """Make any later error list these files, saved or not."""
    rest = [each for file in files if "path" not in file and isinstance(each := inline.decoded(file), dict)]
    way_back["files"] = [file for file in files if "path" in file]
    way_back["unsaved"] = [file["url"] for file in rest if HTTP.match(file.get("url", ""))]
    if held := [file for file in rest if "data" in file]:
        way_back["inline"] = held


class Saver:
    def __init__(self, session: Session) -> None:
        self.folder = Path(session.options["output_dir"])
        self._cap = session.options.get("max_download_bytes", MAX_DOWNLOAD_BYTES)
        self._session = session
        self._verb, self._call, self._reader = session.verb, session.call, session.reader

    async def save_all(self, files: list[MediaFile], refresh: Refresh) -> list[MediaFile]:
        """A file that fails does not stop the later ones. Each that is saved takes its place in the list."""
        files = self._located(files[: 10 * MAX_FILES])  # or the error alone would hold up the event loop
        failure = None
        try:
            if len(files) > MAX_FILES:
                raise MediaError("too_large", f"{self._verb}: the result has over {MAX_FILES} files")
            for index in range(len(files)):
                try:
                    async with self._call.deadline(max(self._call.timing.timeout_ms, LEAST_MS_FOR_A_FILE)):
                        files[index] = await self._save_or_refresh(files, index, refresh)
                except MediaError as error:
                    failure = failure or error
            if failure:
                raise failure
        except BaseException:
            await self._reader.offload(note_way_back, files, self._session.bill.way_back)
            raise
        return files

    async def receive(self, kind: str, response: httpx.Response) -> MediaFile:
        """Save a paid reply that is the file itself. If the disk fails, it becomes an inline file."""
        label, receipt, pieces = Label.of(response), self._reader.latest, self._pieces(response)
        try:
            return await self._save_pieces({"type": kind, "mimeType": ""}, label, pieces, KEPT_OF_A_REPLY)
        except MediaError as error:
            if error.code != "save_failed" or receipt.is_truncated:
                raise
            content, receipt.body = bytearray(receipt.content), ""
            async for piece in pieces:  # the rest, which the disk was never given
                content += piece
                if len(content) > KEPT_OF_A_REPLY:
                    raise
        return await self._reader.offload(inline.inline_file, kind, content, label)

    def _located(self, files: list[MediaFile]) -> list[MediaFile]:
        api = self._session.api
        return [{**file, "url": absolute(file["url"], api)} if "url" in file else file for file in files]

    async def _save_or_refresh(self, files: list[MediaFile], index: int, refresh: Refresh) -> MediaFile:
        """New URLs take the place of all the old ones in `files`."""
        refreshed, pauses_ms = False, list(PAUSES_FOR_SOMETHING_NEW_MS)
        while True:
            try:
                return await self._save(files[index])
            except HttpStatusError as error:
                if error.status not in _EXPIRED_STATUSES or error.code == "refused":
                    raise
                fresh = [] if refreshed else self._located(await refresh())
                refreshed = True
                if len(fresh) == len(files):
                    files[:] = [old if "path" in old else new for old, new in zip(files, fresh, strict=True)]
                elif error.status == 403 and pauses_ms:  # S3 also says so of a file that it lacks as yet
                    await self._call.wait(pauses_ms.pop(0))
                else:
                    error.code, error.message = "expired", f"{self._verb}: the URL has expired: {error}"
                    raise

    async def _save(self, file: MediaFile) -> MediaFile:
        if "path" in file:  # `receive` has saved it
            return file
        if text := inline.text_of(file):
            content, label = await self._reader.offload(inline.decode_payload, text, file["mimeType"])
            if len(content) > self._cap:
                raise OverTheCapError(self._verb, "file", self._cap, "maxDownloadBytes")
            with pending_file(self.folder) as pending:
                pending.write(content)
                return await self._publish(pending, file, label)
        if not HTTP.match(file["url"]):
            problem = f"{self._verb}: a result is neither an http(s) URL nor a data: URI"
            raise MediaError("refused", f"{problem}: {self._reader.quote(file['url'])}")
        request = Request("GET", file["url"], before_hop=self._session.guard)
        return await once_it_is_there(self._call, request, partial(self._read_download, file), MAX_TRIES)

    async def _read_download(self, file: MediaFile, response: httpx.Response) -> MediaFile:
        if response.status_code != 200:
            raise await self._call.client.http_error(response)
        return await self._save_pieces(file, Label.of(response), self._pieces(response), KEPT_OF_A_DOWNLOAD)

    def _pieces(self, response: httpx.Response) -> Pieces:
        return capped_body(response, self._cap, self._verb, "maxDownloadBytes")

    async def _save_pieces(self, file: MediaFile, label: Label, pieces: Pieces, most_kept: int) -> MediaFile:
        """If it fails, what came is put on the reply's receipt, for the error to hand back."""
        receipt = self._reader.latest
        with pending_file(self.folder) as pending:
            try:
                async for piece in pieces:
                    pending.write(piece)
                saved = await self._publish(pending, file, label)
            except (MediaError, OSError, httpx.RequestError) as error:
                receipt.is_truncated = pending.size > most_kept or isinstance(error, OverTheCapError)
                receipt.body = "" if pending.size > most_kept else bytearray().join(pending.read_back())
                raise
        self._session.bill.receipts.remove(receipt)  # it has become a result
        return saved

    async def _publish(self, pending: PendingFile, file: MediaFile, label: Label) -> MediaFile:
        mime_type, extension = await off_the_loop(pending.size, type_and_extension, pending.file, label)
        path = await pending.publish(numbered(f"{self._verb}-{pending.sha256[:16]}", extension))
        saved: MediaFile = {"type": file["type"], "mimeType": mime_type}
        if HTTP.match(file.get("url", "")):
            saved["url"] = file["url"]
        saved.update({"path": str(path), "sizeBytes": pending.size, "sha256": pending.sha256})
        return saved
