"""Content: JSON that describes bytes. It is produced piece by piece, so its size costs no memory."""

import base64
import hashlib
import io
import struct
import zlib
from collections.abc import Iterator
from typing import Any

Content = str | bytes | io.IOBase | list[Any] | dict[str, Any]
PIECE = 256 * 1024


def pieces(content: Content) -> Iterator[bytes]:
    match content:
        case bytes():
            yield content
        case io.IOBase():
            yield from _of_file(content)
        case str():
            yield content.encode(errors="surrogatepass")
        case list():
            for item in content:
                yield from pieces(item)
        case {"hex": digits}:
            yield bytes.fromhex(digits)
        case {"base64": text}:
            yield base64.b64decode(text)
        case {"repeat": inner, "times": times}:
            yield from _repeated(whole(inner), int(times))
        case {"pad": inner, "toLength": length}:
            missing = int(length)
            for piece in pieces(inner):
                missing -= len(piece)
                yield piece
            yield from _repeated(b"\0", max(0, missing))
        case {"png": [width, height, *shade]}:
            yield _grey_png(int(width), int(height), int(shade[0]) if shade else 128)
        case {"gzip": inner}:
            packer = zlib.compressobj(wbits=31)
            yield b"".join(map(packer.compress, pieces(inner))) + packer.flush()
        case {"toBase64": inner}:
            yield from _in_base64(pieces(inner))
        case _:
            raise ValueError(f"not content: {content!r:.80}")


def whole(content: Content) -> bytes:
    return b"".join(pieces(content))


def size(content: Content) -> int:
    return sum(map(len, pieces(content)))


def sha256(content: Content) -> str:
    digest = hashlib.sha256()
    for piece in pieces(content):
        digest.update(piece)
    return digest.hexdigest()


def _of_file(file: Any) -> Iterator[bytes]:
    """Several readers may take turns at one file."""
    position = 0
    while True:
        file.seek(position)
        if not (piece := file.read(PIECE)):
            return
        position += len(piece)
        yield piece


def _repeated(unit: bytes, times: int) -> Iterator[bytes]:
    per_piece = max(1, PIECE // max(1, len(unit)))
    full, rest = divmod(times, per_piece)
    block = unit * per_piece if full else b""
    for _ in range(full):
        yield block
    yield unit * rest


def _in_base64(source: Iterator[bytes]) -> Iterator[bytes]:
    held = b""
    for piece in source:
        held += piece
        cut = len(held) - len(held) % 3
        yield base64.b64encode(held[:cut])
        held = held[cut:]
    yield base64.b64encode(held)


def _grey_png(width: int, height: int, shade: int) -> bytes:
    """8-bit greyscale in stored blocks, since what zlib compresses to differs between its builds."""
    rows = (b"\0" + bytes([shade]) * width) * height
    blocks = [rows[start : start + 65535] for start in range(0, len(rows), 65535)]
    stream = b"".join(
        struct.pack("<?HH", number == len(blocks), len(block), len(block) ^ 0xFFFF) + block
        for number, block in enumerate(blocks, 1)
    )
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0),
        b"IDAT\x78\x01" + stream + zlib.adler32(rows).to_bytes(4),
        b"IEND",
    )
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
