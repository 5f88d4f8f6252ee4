"""Small files that real decoders accept. Each is over the 4,096 bytes that a client may sniff."""

import base64
import functools
import io
import struct
import wave
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .. import content
from . import pictures

_SHADES = 200
_SIDE = 64


@dataclass(frozen=True)
class Media:
    extension: str
    mime_type: str
    data: bytes

    @functools.cached_property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()


def generate(extension: str, serial_number: int) -> Media:
    """Files with neighbouring numbers differ, so that a client cannot mix them up unseen."""
    return _generate(extension, 20 + serial_number * 37 % _SHADES)


def black_image(extension: str) -> Media:
    return _generate(extension, 0)


def white_image() -> Media:
    """No job makes this one."""
    return _generate("png", 255)


@functools.cache
def _generate(extension: str, shade: int) -> Media:
    mime_type, make = _FORMATS[extension]
    return Media(extension, mime_type, make(shade))


def _png(shade: int) -> bytes:
    return content.whole({"png": [_SIDE, _SIDE, shade]})


def _mp3(shade: int) -> bytes:
    """Silent frames of 128 kbit/s at 44.1 kHz. Their last byte is ancillary data, which a decoder skips."""
    return (b"\xff\xfb\x90\x00".ljust(416, b"\0") + bytes([shade])) * 20


def _samples(shade: int) -> bytes:
    return bytes([shade, 0]) * 4000


def _wav(shade: int) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(_samples(shade))
    return file.getvalue()


def _mp4(shade: int) -> bytes:
    """One grey H.264 frame, shown for a second."""
    # Baseline profile, 4 by 4 macroblocks. Each is I_PCM, which is raw samples, so no encoder is needed.
    sequence_set, picture_set = bytes.fromhex("6742000ada1099"), bytes.fromhex("68ce3880")
    samples = bytes([shade]) * 256 + b"\x80" * 128
    frame = bytes.fromhex("6588848680") + b"\x0d\x00".join([samples] * 16) + b"\x80"
    sample = len(frame).to_bytes(4) + frame

    start = _box("ftyp", b"isom", _numbers(0), b"isomavc1mp41")
    sets = struct.pack(">BH", 0xE1, len(sequence_set)) + sequence_set
    sets += struct.pack(">BH", 1, len(picture_set)) + picture_set
    description = _box(
        "avc1",
        struct.pack(">6xH16xHHII4xH32xHh", 1, _SIDE, _SIDE, 72 << 16, 72 << 16, 1, 24, -1),
        _box("avcC", b"\x01", sequence_set[1:4], b"\xff", sets),
    )
    table = _box(
        "stbl",
        _box("stsd", _numbers(0, 1), description),
        _box("stts", _numbers(0, 1, 1, 1000)),
        _box("stsc", _numbers(0, 1, 1, 1, 1)),
        _box("stsz", _numbers(0, len(sample), 1)),
        _box("stco", _numbers(0, 1, len(start) + 8)),
    )
    in_this_file = _box("dinf", _box("dref", _numbers(0, 1), _box("url ", _numbers(1))))
    identity = _numbers(1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
    track = _box(
        "trak",
        _box("tkhd", _numbers(3, 0, 0, 1, 0, 1000), bytes(16), identity, _numbers(_SIDE << 16, _SIDE << 16)),
        _box(
            "mdia",
            _box("mdhd", _numbers(0, 0, 0, 1000, 1000, 0x55C40000)),
            _box("hdlr", bytes(8), b"vide", bytes(13)),
            _box("minf", _box("vmhd", _numbers(1, 0, 0)), in_this_file, table),
        ),
    )
    header = _box(
        "mvhd", _numbers(0, 0, 0, 1000, 1000, 1 << 16, 1 << 24, 0, 0), identity, bytes(24), _numbers(2)
    )
    return start + _box("mdat", sample) + _box("moov", header, track)


def _box(name: str, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return (len(body) + 8).to_bytes(4) + name.encode() + body


def _numbers(*values: int) -> bytes:
    return b"".join(value.to_bytes(4) for value in values)


_FORMATS: Mapping[str, tuple[str, Callable[[int], bytes]]] = {
    "png": ("image/png", _png),
    "jpeg": ("image/jpeg", functools.partial(pictures.jpeg, _SIDE)),
    "webp": ("image/webp", functools.partial(pictures.webp, _SIDE)),
    "mp4": ("video/mp4", _mp4),
    "mp3": ("audio/mpeg", _mp3),
    "wav": ("audio/wav", _wav),
    "pcm": ("audio/pcm", _samples),
    "ulaw": ("audio/basic", _samples),
    "alaw": ("audio/x-alaw-basic", _samples),
}
