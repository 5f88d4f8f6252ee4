"""A call on a style in either form. This is its last part: from the final reply to the result's files.

Invariant: media bytes go into a result's `files` or onto the disk, and nowhere else.
"""

import base64
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from ..core.errors import MediaError
from ..core.http import Request
from ..core.results import KINDS, MediaFile, Result
from ..core.values import JsonObject, as_text
from ..download import labels
from ..download.writer import PendingFile
from ..safety.caps import capped_body
from . import outputs, steps, styles
from .jobs import JobCall


class WireCall(JobCall):
    _awaits_body = False  # the next reply is the media itself
    _body_response: httpx.Response | None = None
    _body_file: MediaFile | None = None

    @classmethod
    def check_style(cls, style: JsonObject) -> None:
        super().check_style(style)
        styles.check_wire_entries(style)

    @property
    def _body_is_media(self) -> bool:
        return self.is_wire and "body" in self.entry["output"]

    # The final reply

    def start_request(self) -> Request:
        self._awaits_body = self._body_is_media and "result" not in self.entry
        return super().start_request()

    async def last_reply(self) -> Any:
        return await self._after_result_step(await super().last_reply())

    async def _after_result_step(self, reply: Any) -> Any:
        if "result" not in self.entry:
            return reply
        request = self.job_request(self.entry["result"], "GET")
        self._awaits_body = self._body_is_media
        self.reply = await self.persistently(lambda: self.exchange(request))
        self.raise_failure(self.reply)
        return self.reply

    async def exchange(self, request: Request) -> Any:
        if not self._awaits_body:
            return await super().exchange(request)
        async with self.session.open(request) as response:
            self._body_file = await self.take_body(response)
        return None

    async def take_body(self, response: httpx.Response) -> MediaFile:
        """The file that a reply is. Its body is still unread."""
        if not response.is_success:
            raise await self.http_error(response)
        label = response.headers.get("Content-Type", "")
        if not self.folder:
            return self._inline(await self.read_body(response), label)
        self._body_response = response
        return await self.save({"type": KINDS[self.entry["kind"]][0], "mimeType": label}, self.folder)

    # The result

    def fill(self, result: Result, reply: Any) -> None:
        if not self.is_wire:
            return super().fill(result, reply)
        if self._body_file:
            result["files"] = [self._body_file]
        elif self.entry["kind"] != "text":
            files = self.files_of(reply)
            result["files"] = files if self.folder else self._decoded(files)
        else:
            found = map(as_text, self.reading(reply).all(self.entry["output"]["textPath"]))
            if texts := [text for text in found if text is not None]:
                result["text"] = texts[0]
        if not result["files"] and "text" not in result:
            self.raise_failure(reply, empty=True)
            raise MediaError("no_result", f"{self.verb}: the reply holds no {self.entry['kind']}")
        return None

    def files_of(self, reply: Any) -> list[MediaFile]:
        """What a reply offers. Inline media is still the reply's own text, which `content_of` decodes."""
        output = self.entry["output"]

        def link(item: Any) -> str:
            return steps.url_of(output["link"], self.job_scope(item=item), self.style["baseUrl"])

        return outputs.files_in(self.reading(reply), output, self.entry["kind"], link)

    def content_of(self, file: MediaFile) -> tuple[bytes, str]:
        """An inline file's bytes and label."""
        if "data" not in file:
            return labels.decode_data_uri(self.verb, file["url"])
        try:
            return labels.decode_base64(file["data"].encode()), file["mimeType"]
        except ValueError:
            raise MediaError("invalid_media", f"{self.verb}: a file's base64 does not decode") from None

    def _decoded(self, files: list[MediaFile]) -> list[MediaFile]:
        """An error cannot carry bytes, so a bad item must not take the good ones with it."""
        kept, errors = [], []
        for file in files:
            try:
                is_inline = "data" in file or labels.is_data_uri(file["url"])
                kept.append(self._inline(*self.content_of(file)) if is_inline else file)
            except MediaError as error:
                errors.append(error)
        if errors and not kept:
            raise errors[0]
        return kept

    def _inline(self, content: bytes | bytearray, label: str) -> MediaFile:
        mime_type, _ = labels.type_and_extension(self.verb, bytes(content), label)
        return {
            "type": KINDS[self.entry["kind"]][0],
            "mimeType": self.quoted(mime_type),
            "data": base64.b64encode(content).decode(),
        }

    def place_of(self, file: MediaFile) -> str:
        return f"[inline {file['mimeType']}]" if "data" in file else super().place_of(file)

    # Saving

    async def save_all(self, files: list[MediaFile], folder: Path) -> list[MediaFile]:
        return files if self._body_file else await super().save_all(files, folder)

    async def receive(self, file: MediaFile, pending: PendingFile) -> str:
        if "data" in file:
            content, label = self.content_of(file)
            if len(content) > self.download_cap:
                message = f"{self.verb}: the file is over the cap of {self.download_cap} bytes"
                raise MediaError("too_large", f"{message}. To allow more, raise maxDownloadBytes")
            pending.write(content)
            return label
        if self._body_response is None:
            return await super().receive(file, pending)
        async for piece in capped_body(self._body_response, self.download_cap, self.verb, "maxDownloadBytes"):
            pending.write(piece)
        return file["mimeType"]

    async def fresh_files(self) -> list[MediaFile]:
        if "result" not in self.entry:
            return await super().fresh_files()
        with suppress(MediaError):
            return self.files_of(await self._after_result_step(None))
        return []
