"""A call that saves its files before their URLs expire."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.call import DEFAULT_TIMEOUT_MS
from ..core.errors import HttpStatusError, MediaError
from ..core.http import Request
from ..core.results import MediaFile, Result
from ..recovery.call import RecoveringCall
from ..safety.caps import capped_body
from . import labels
from .guard import AddressGuard
from .writer import PendingFile, numbered, pending_file

MAX_DOWNLOAD_BYTES = 2 * 2**30
MAX_FILES = 1_000
_EXPIRED_STATUSES = (400, 401, 403, 404, 410)
_HTTP = re.compile("https?://", re.IGNORECASE)


class DownloadingCall(RecoveringCall):
    @property
    def folder(self) -> Path | None:
        given = self.options.get("output_dir")
        return None if given is None or self.entry["kind"] == "text" else Path(given)

    @property
    def download_cap(self) -> int:
        return self.options.get("max_download_bytes", MAX_DOWNLOAD_BYTES)

    def check(self) -> None:
        super().check()
        allowed = [self.style["baseUrl"], *self.options.get("allow_private_origins", ())]
        self.guard = AddressGuard(self.verb, allowed)

    async def produce(self) -> Result:
        if self.folder:
            with pending_file(self.folder) as probe:
                probe.write(b"\0")  # a full disk still takes an empty file
        result = await super().produce()
        if self.folder:
            self.timeout_ms = max(self.timeout_ms, DEFAULT_TIMEOUT_MS)
            result["files"] = await self.save_all(result["files"], self.folder)
        return result

    async def save_all(self, files: list[MediaFile], folder: Path) -> list[MediaFile]:
        if len(files) > MAX_FILES:
            too_many = MediaError("too_large", f"{self.verb}: the result has over {MAX_FILES} files")
            raise self._part_saved(too_many, [], files)
        saved, unsaved, errors = [], [], []
        for index in range(len(files)):
            try:
                async with self.deadline():
                    saved.append(await self._save_or_refresh(files, index, folder))
            except MediaError as error:
                errors.append(error)
                unsaved.append(files[index])
        if errors:
            raise self._part_saved(errors[0], saved, unsaved)
        return saved

    def _part_saved(self, error: MediaError, saved: list[MediaFile], unsaved: list[MediaFile]) -> MediaError:
        kept = f" (saved: {', '.join(file['path'] for file in saved)})" if saved else ""
        failure = MediaError(error.code, self.safe_message(error) + kept)
        urls = [file["url"] for file in unsaved if _HTTP.match(file.get("url", ""))]
        failure.details = {"files": saved, "unsaved": urls}
        return failure

    async def _save_or_refresh(self, files: list[MediaFile], index: int, folder: Path) -> MediaFile:
        refreshed = False
        while True:
            try:
                return await self.persistently(lambda: self.save(files[index], folder))
            except HttpStatusError as error:
                if error.status not in _EXPIRED_STATUSES:
                    raise
                fresh = [] if refreshed else await self.fresh_files()
                if len(fresh) != len(files):
                    raise MediaError("expired", f"{self.verb}: the file's URL has expired: {error}") from None
                files[:], refreshed = fresh, True

    async def fresh_files(self) -> list[MediaFile]:
        with suppress(MediaError):
            if self.job_id is not None:
                reply = await self.poll()
                finished_as, self.status = self.status, self.status_of(reply)
                try:
                    return self.result_of(reply)["files"] if self.is_done(reply) else []
                finally:
                    self.status = finished_as
        return []

    async def save(self, file: MediaFile, folder: Path) -> MediaFile:
        with pending_file(folder) as pending:
            label = await self.receive(file, pending)
            mime_type, extension = labels.type_and_extension(self.verb, pending.head, label)
            path = await pending.publish(numbered(f"{self.verb}-{pending.sha256[:16]}", extension))
        saved: MediaFile = {"type": file["type"], "mimeType": self.redactor.text(mime_type)}
        if _HTTP.match(file.get("url", "")):
            saved["url"] = file["url"]
        saved.update({"path": str(path), "sizeBytes": pending.size, "sha256": pending.sha256})
        return saved

    async def receive(self, file: MediaFile, pending: PendingFile) -> str:
        """Write the file's bytes, and return their label."""
        url = file["url"]
        if labels.is_data_uri(url):
            data, label = labels.decode_data_uri(self.verb, url)
            if len(data) > self.download_cap:
                problem = f"{self.verb}: the file is over the cap of {self.download_cap} bytes"
                raise MediaError("too_large", f"{problem}. To allow more, raise maxDownloadBytes")
            pending.write(data)
            return label
        if not _HTTP.match(url):
            raise MediaError("refused", f"{self.verb}: a result is neither an http(s) URL nor a data: URI")
        async with self.session.open(self.guarded(self.request("GET", url))) as response:
            if response.status_code != 200:
                raise await self.http_error(response)
            async for piece in capped_body(response, self.download_cap, self.verb, "maxDownloadBytes"):
                pending.write(piece)
            return str(response.headers.get("Content-Type", ""))

    def guarded(self, request: Request) -> Request:
        """For a URL that was taken from a reply."""
        return replace(request, before_hop=self.guard)

    def place_of(self, file: MediaFile) -> str:
        return file.get("path") or super().place_of(file)
