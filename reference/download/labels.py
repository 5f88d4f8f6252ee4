"""What a payload is, and whether it is whole media: by its bytes first, and only then by its label."""

import codecs
import re
from collections.abc import Callable
from typing import BinaryIO

from ..binary import EXTENSIONS, SNIFF_BYTES, is_cut_short, sniff
from ..core.errors import MediaError

Quote = Callable[[str], str]

_RAW_SOUND = re.compile(r"audio/(x-)?(l8|l16|l24|pcm[au]?|raw|basic|(a|u|mu)law)")
_NOT_MEDIA = re.compile(r"text/.*|multipart/.*|application/(.*[+-])?(json|ndjson|xml)|.*\.eventstream")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_DOCUMENT = re.compile(rb'(\xef\xbb\xbf)?\s*(<[!?a-z]|\{\s*["}]|\[\s*[{"\]]|data:|event:)', re.IGNORECASE)
_WORDS = re.compile(rb"[A-Za-z]{3,}:? [A-Za-z]{2}")
_ALWAYS_SIGNED = ("image/png", "image/jpeg", "image/gif", "image/webp")
_PACKED = (b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd")  # gzip and zstd


class CutShortError(MediaError):
    def __init__(self, verb: str, mime_type: str | None = None) -> None:
        """Without a type, the file is empty."""
        problem = f"the {mime_type} file is cut short" if mime_type else "the file is empty"
        super().__init__("invalid_media", f"{verb}: {problem}")


def type_and_extension(verb: str, file: BinaryIO, label: str, quote: Quote) -> tuple[str, str]:
    """Raises `invalid_media` for all but whole media."""
    file.seek(0)
    head = file.read(SNIFF_BYTES)
    labelled = label.partition(";")[0].strip().lower()
    is_raw = bool(_RAW_SOUND.fullmatch(labelled))
    # Quiet samples can spell a short signature, such as MP3's. They do not spell these.
    if (found := sniff(head)) and (not is_raw or head.startswith((b"RIFF", b"OggS", b"fLaC", b"ID3"))):
        if is_cut_short(file, found.mime_type):
            raise CutShortError(verb, found.mime_type)
        return found.mime_type, found.extension
    if not head:
        raise CutShortError(verb)
    if not _CONTROL.search(head, 0, 512) and (_DOCUMENT.match(head) or (_is_prose(head) and not is_raw)):
        # It may be the provider's reason. A part is not shown, since a secret could be split at its end.
        shown = f": {quote(head.decode(errors='replace'))}" if len(head) < SNIFF_BYTES else ""
        problem = f"is text, such as a web page or JSON, not media{shown}"
    elif _NOT_MEDIA.fullmatch(labelled):
        problem = f"is {quote(labelled)}, not media"
    elif head.startswith(_PACKED):
        problem = "is still compressed"
    elif labelled in _ALWAYS_SIGNED:
        problem = f"is labelled {labelled}, but is damaged or of another format"
    else:
        return quote(label) if labelled else "application/octet-stream", EXTENSIONS.get(labelled, "bin")
    raise MediaError("invalid_media", f"{verb}: the file {problem}")


def _is_prose(head: bytes) -> bool:
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(head)
    return "\ufffd" not in text or bool(_WORDS.match(head))
