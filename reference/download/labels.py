"""What a payload is, and whether it is whole media: by its bytes first, and only then by its label."""

import codecs
import os
import re
from typing import BinaryIO, NamedTuple

import httpx

from ..binary import EXTENSIONS, SNIFF_BYTES, sniff
from ..binary.endings import is_cut_short
from ..core.errors import MediaError

_RAW_SOUND = re.compile(r"audio/(x-)?(l8|l16|l24|pcm[au]?|raw|basic|(a|u|mu)law)")
_SAMPLE_BYTES = {"audio/l16": 2, "audio/l24": 3, "audio/pcm": 2}
_NOT_MEDIA = re.compile(r"text/.*|multipart/.*|application/(.*[+-])?(json|ndjson|xml)|.*\.eventstream")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_JSON = rb'(?![\x40-\x7f\xc0-\xff]{4})(\{\s*["}]|\[\s*[{"\]])'  # but not four soft samples of sound
_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?\s*(<[!?a-z]|%b|data:|event:)" % _JSON, re.IGNORECASE)
_WORDS = re.compile(rb"[A-Za-z]{3,}:? [A-Za-z]{2}")
# Raw sound is valid UTF-8 only if it has nothing but the quietest samples of mu-law or A-law, or hardly any.
_QUIET_SOUND = re.compile(rb"[\x70-\x7f\xf0-\xff]*|[\x50-\x5f\xd0-\xdf]*|.{,4}")
_ALWAYS_SIGNED = ("image/png", "image/jpeg", "image/gif", "image/webp")
_PACKED = (b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd")  # gzip and zstd


class Label(NamedTuple):
    """What is known of a payload besides its bytes."""

    content_type: str
    is_open_ended: bool = False  # it ended with its connection, which may have broken

    @classmethod
    def of(cls, response: httpx.Response) -> "Label":
        is_framed = {"content-length", "transfer-encoding"} & response.headers.keys()
        return cls(response.headers.get("Content-Type", ""), not is_framed)


class NotMediaError(MediaError):
    """The session adds the verb, and makes the message safe to show."""

    def __init__(self, problem: str) -> None:
        super().__init__("invalid_media", f"the file {problem}")


class CutShortError(NotMediaError):
    """It may be whole if it is fetched again."""


def type_and_extension(file: BinaryIO, label: Label) -> tuple[str, str]:
    """Raises NotMediaError for all but whole media."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(SNIFF_BYTES)
    labelled = label.content_type.partition(";")[0].strip().lower()
    is_raw = bool(_RAW_SOUND.fullmatch(labelled))
    # Quiet samples can spell a short signature, such as MP3's. They do not spell these.
    if (found := sniff(head)) and (not is_raw or head.startswith((b"RIFF", b"OggS", b"fLaC", b"ID3"))):
        if is_cut_short(file, found.mime_type, label.is_open_ended):
            raise CutShortError(f"is {found.mime_type}, but is cut short")
        return found.mime_type, found.extension
    if not head:
        raise CutShortError("is empty")
    if _is_text(head, is_raw=is_raw):
        # It may be the provider's reason. A part is not shown, since a secret could be split at its end.
        shown = f": {head.decode(errors='replace')}" if size < SNIFF_BYTES else ""
        raise NotMediaError(f"is text, not media{shown}")
    if _NOT_MEDIA.fullmatch(labelled):
        raise NotMediaError(f"is {label.content_type}, not media")
    if head.startswith(_PACKED):
        raise NotMediaError("is still compressed")
    if labelled in _ALWAYS_SIGNED:
        raise NotMediaError(f"is labelled {labelled}, but is damaged or of another format")
    if label.is_open_ended and size % _SAMPLE_BYTES.get(labelled, 1):
        raise CutShortError("is cut short in the middle of a sample")
    return label.content_type if labelled else "application/octet-stream", EXTENSIONS.get(labelled, "bin")


def _is_text(head: bytes, *, is_raw: bool) -> bool:
    is_utf_8 = "\ufffd" not in codecs.getincrementaldecoder("utf-8")("replace").decode(head)
    is_prose = is_utf_8 and not (is_raw and _QUIET_SOUND.fullmatch(head))
    return not _CONTROL.search(head, 0, 512) and bool(is_prose or _WORDS.match(head) or _DOCUMENT.match(head))
