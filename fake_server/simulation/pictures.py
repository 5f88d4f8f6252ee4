"""Squares of one grey, as JPEG and WebP. So plain a picture needs no encoder."""

import struct

_PADDING = 4200


def jpeg(side: int, shade: int) -> bytes:
    # Each block of 8 by 8 is its difference from the last one, and then the code for "no more".
    step = shade - 128
    size = abs(step).bit_length()
    first = f"{size:04b}" + (f"{step if step > 0 else step + 2**size - 1:0{size}b}" if step else "") + "0"
    bits = first + "00000" * ((side // 8) ** 2 - 1)
    bits += "1" * (-len(bits) % 8)
    segments = (
        (0xE0, b"JFIF\0\1\1\0\0\1\0\1\0\0"),
        (0xDB, b"\0" + b"\x08" * 64),
        (0xC0, struct.pack(">BHH", 8, side, side) + b"\1\1\x11\0"),
        (0xC4, b"\0" + b"\0\0\0\x0c".ljust(16, b"\0") + bytes(range(12))),
        (0xC4, b"\x10" + b"\1".ljust(16, b"\0") + b"\0"),
        (0xFE, b" " * _PADDING),
        (0xDA, b"\1\1\0\0\x3f\0"),
    )
    head = b"".join(struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data for marker, data in segments)
    scan = int(bits, 2).to_bytes(len(bits) // 8).replace(b"\xff", b"\xff\0")
    return b"\xff\xd8" + head + scan + b"\xff\xd9"


def webp(side: int, shade: int) -> bytes:
    """Lossless. Each channel has a code of one symbol, so the pixels take no bits."""
    bits, position = 0x2F | (side - 1) << 8 | (side - 1) << 22, 43
    for symbol in (shade, shade, shade, 255, 0):
        bits |= (0b101 | symbol << 3) << position
        position += 11
    chunk = b"VP8L" + struct.pack("<I", _PADDING) + bits.to_bytes(_PADDING, "little")
    return b"RIFF" + struct.pack("<I", len(chunk) + 4) + b"WEBP" + chunk
