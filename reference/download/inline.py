"""Media that a reply holds itself, in the spellings that servers use."""

import re
from contextlib import suppress
from io import BytesIO
from urllib.parse import unquote_to_bytes

import pybase64

from ..binary import sniff
from ..core.results import MediaFile
from .labels import Label, NotMediaError, type_and_extension

_DATA_URI = re.compile(r"data:([^,]*?)(; *base64 *)?,", re.IGNORECASE)
_LAST_DATA_HEAD = re.compile(r"[ \t\r\n]*(?:data:[^,]*;base64,)?(data:)", re.IGNORECASE)
_WHOLE_ESCAPES = re.compile(r".{1,65536}[^%]*", re.DOTALL)
_PADDED_CHUNK = re.compile(rb"[^=]*={0,2}")
_WORDS = re.compile("[A-Za-z ]{1,200}")  # such as "null", which is valid base64 too


def text_of(file: MediaFile) -> str:
    """The base64 or the data: URI of an inline file, and "" for any other."""
    return file.get("data") or (file["url"] if is_data_uri(file.get("url", "")) else "")


def is_data_uri(url: str) -> bool:
    return url[:5].lower() == "data:"


def is_base64_media(text: str) -> bool:
    with suppress(ValueError):
        return len(text) >= 64 and "." not in text and sniff(decode_base64(text)) is not None
    return False


def is_whole_media(text: str, label: str) -> bool:
    """Whether the text at a `base64Path` gives a good file, of a type that its bytes or its label tell."""
    with suppress(NotMediaError):
        content, known = decode_payload(text, label)
        return type_and_extension(BytesIO(content), known)[0] != "application/octet-stream"
    return False


def inline_file(file_type: str, content: bytes | bytearray, label: Label) -> MediaFile:
    mime_type, _ = type_and_extension(BytesIO(content), label)
    return {"type": file_type, "mimeType": mime_type, "data": pybase64.b64encode_as_string(content)}


def decoded(file: MediaFile) -> MediaFile | NotMediaError:
    """The file, with any inline media in standard base64. An error is returned, so that it stops no other file."""
    try:
        text = text_of(file)
        return inline_file(file["type"], *decode_payload(text, file["mimeType"])) if text else file
    except NotMediaError as error:
        return error


def decode_payload(text: str, label: str = "") -> tuple[bytes, Label]:
    if head := _LAST_DATA_HEAD.match(text):  # a gateway may put its own head before the provider's
        return decode_data_uri(text[head.start(1) :])
    with suppress(ValueError):  # hex is valid base64 too, and would decode to noise
        if sniff(content := bytes.fromhex(text)):
            return content, Label(label)
    with suppress(ValueError):
        content = decode_base64(text)
        if label or sniff(content) or not _WORDS.fullmatch(text):
            return content, Label(label)
    raise NotMediaError("is base64 that does not decode to media")


def decode_data_uri(uri: str) -> tuple[bytes, Label]:
    with suppress(ValueError):
        if head := _DATA_URI.match(uri):
            payload = uri[head.end() :]
            content = (
                decode_base64(_unescaped(payload.partition("#")[0]).decode())
                if head[2]
                else _unescaped(payload)
            )
            return content, Label(head[1])
    raise NotMediaError("is a data: URI that does not decode")


def _unescaped(text: str) -> bytes:
    """In pieces, since Python takes 250 bytes of memory for each escape."""
    return b"".join(unquote_to_bytes(piece[0]) for piece in _WHOLE_ESCAPES.finditer(text))


def decode_base64(text: str) -> bytes:
    """Either alphabet, with or without padding and line breaks. Raises ValueError on anything else."""
    with suppress(ValueError):
        return pybase64.b64decode(text, validate=True)  # as nearly all is, with no copy
    digits = text.encode().translate(bytes.maketrans(b"-_", b"+/"), b" \t\r\n").rstrip(b"=")
    content = BytesIO()
    # A server that streams may encode each chunk by itself.
    for chunk in _PADDED_CHUNK.finditer(digits + b"=" * (-len(digits) % 4)):
        content.write(pybase64.b64decode(chunk[0], validate=True))
    return content.getvalue()
