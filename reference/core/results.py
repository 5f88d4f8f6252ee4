"""From the value at `resultPath` to a result's files."""

from collections.abc import Iterator
from typing import Any, NotRequired, TypedDict
from urllib.parse import urlsplit


class MediaFile(TypedDict):
    type: str
    mimeType: str
    url: NotRequired[str]
    data: NotRequired[str]  # base64, only for inline media of a layer
    path: NotRequired[str]  # this and the next two only for a file that a layer has saved
    sizeBytes: NotRequired[int]
    sha256: NotRequired[str]


class Result(TypedDict):
    files: list[MediaFile]
    text: NotRequired[str]
    jobId: NotRequired[str]
    status: str
    unread: NotRequired[list[Any]]  # only with `wire`: what the reply offered besides, and gave no file


# For each kind: the file type, and the MIME type of a URL that gives no hint.
KINDS = {"image": ("image", "image/png"), "video": ("file", "video/mp4"), "audio": ("audio", "audio/mpeg")}

_MIME_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "webp": "image/webp",
    "gif": "image/gif",
    "mp4": "video/mp4",
    "webm": "video/webm",
    "mov": "video/quicktime",
    "m4a": "audio/mp4",
    "mp3": "audio/mpeg",
    "wav": "audio/wav",
    "ogg": "audio/ogg",
    "flac": "audio/flac",
}


def make_result(job_id: str | None, status: str, files: list[MediaFile], text: str | None) -> Result:
    result: Result = {"files": files, "status": status}
    if job_id is not None:
        result["jobId"] = job_id
    if text is not None:
        result["text"] = text
    return result


def files_in(value: object, kind: str) -> Iterator[MediaFile]:
    if isinstance(value, list):
        for item in value:
            yield from files_in(item, kind)
    elif isinstance(value, str) and value:
        file_type, fallback = KINDS[kind]
        yield {"type": file_type, "mimeType": mime_type_of(value) or fallback, "url": value}


def mime_type_of(url: str) -> str | None:
    try:
        path = urlsplit(url).path
    except ValueError:
        return None
    # What follows a dot in an earlier segment holds a slash, and so is no known extension.
    return _MIME_TYPES.get(path.rpartition(".")[2].lower())
