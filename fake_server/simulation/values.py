"""What the placeholders of a reply stand for."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from ..clocks import Clock
from . import signing
from .jobs import File, Job
from .request import Request, Upload
from .sites import Site

_FILE_NAMES = ("url", "base64", "bytes", "mimeType", "fileId", "size", "format")


@dataclass(frozen=True)
class Holdings:
    """All that the simulated providers hold."""

    clock: Clock
    random: random.Random
    jobs: dict[str, Job] = field(default_factory=dict)
    unfinished: dict[str, Job] = field(default_factory=dict)
    files: dict[str, File] = field(default_factory=dict)
    uploads: dict[str, Upload] = field(default_factory=dict)

    def add(self, job: Job) -> None:
        self.jobs[job.id] = job
        self.files.update((file.id, file) for file in job.files)
        if not job.has_ended:
            self.unfinished[job.id] = job

    def remove(self, job: Job) -> None:
        self.jobs.pop(job.id, None)
        self.unfinished.pop(job.id, None)
        for file in job.files:
            self.files.pop(file.id, None)

    def new_token(self) -> str:
        return f"{self.random.getrandbits(96):024x}"


@dataclass(slots=True)
class ReplyValues:
    holdings: Holdings
    site: Site
    request: Request
    id: str | None = None  # of the job or the upload
    job: Job | None = None
    file: File | None = None  # outside $eachFile, the job's first
    used: set[str] = field(default_factory=set)  # the names that had a value
    new_id: str | None = None

    @property
    def gave_a_file(self) -> bool:
        return not self.used.isdisjoint(_FILE_NAMES)

    @property
    def gave_media(self) -> bool:
        return not self.used.isdisjoint(("base64", "bytes"))

    def value(self, name: str) -> Any:
        found = self._of_file(name, self.file) if self.file and name in _FILE_NAMES else self._other(name)
        if found is not None:
            self.used.add(name)
        return found

    def each(self, loop: str) -> Iterator["ReplyValues"]:
        if loop == "$eachFile":
            for file in self.job.files if self.job else ():
                yield ReplyValues(self.holdings, self.site, self.request, self.id, self.job, file, self.used)
        else:
            for job in self.holdings.unfinished.values():
                if not job.has_ended:
                    yield ReplyValues(self.holdings, self.site, self.request, job.id, job)

    def _other(self, name: str) -> Any:
        holdings = self.holdings
        match name.partition("."):
            case "id", _, _:
                return self.id
            case "unixTime", _, _:
                return int(holdings.clock.epoch + holdings.clock.now_ms() / 1000)
            case "now", _, _:
                return datetime.fromtimestamp(self._other("unixTime"), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
            case "server", _, _:
                return self.site.urls["links" if self.job and self.job.links_elsewhere else "server"]
            case "cdn", _, _:
                return self.site.urls["cdn"]
            case "newId", _, _:
                self.new_id = self.new_id or holdings.new_token()
                return self.new_id
            case "webhookSecret", _, _:
                return signing.SECRET
            case "webhookPublicKey", _, _:
                return signing.public_key()
            case "start", _, rest:
                return self.job and _as_json(self.job.request.value(rest))
            case "path" | "query" | "header" | "body" | "chat", _, _:
                return _as_json(self.request.value(name))
        return self._of_upload(name)

    def _of_upload(self, name: str) -> Any:
        upload = self.holdings.uploads.get(self.id or "")
        if upload is None:
            return None
        url = f"{self.site.urls['cdn']}/uploads/{self.id}"
        facts = {"uploadUrl": url, "uploadName": upload.name, "mimeType": upload.content_type}
        return (facts | {"size": upload.size, "bytes": upload.file}).get(name)

    def _of_file(self, name: str, file: File) -> Any:
        match name:
            case "base64":
                return file.media.base64
            case "url":
                return self._url(file)
            case "bytes":
                return file.media.data
            case "mimeType":
                return file.media.mime_type
            case "format":
                return file.media.extension
            case "size":
                return len(file.media.data)
        return file.id

    def _url(self, file: File) -> str:
        """The same URL until it expires, and then a new one."""
        now_ms = self.holdings.clock.now_ms()
        if now_ms >= file.expires_at_ms:
            file.expires_at_ms = now_ms + self.site.provider.url_lifetime_ms
            if own_url := self.job and self.job.start.file_url:
                file.urls.append(own_url(self))
            else:
                file.signatures.append(self.holdings.new_token())
                signed = f"/files/{file.id}/output.{file.media.extension}?signature={file.signatures[-1]}"
                file.urls.append(self.site.urls["cdn"] + signed)
        return file.urls[-1]


def _as_json(value: Any) -> Any:
    """A whole form shows each file by its name."""
    if isinstance(value, dict):
        return {key: item.name if isinstance(item, Upload) else item for key, item in value.items()}
    return value
