"""Finds a key in bytes, in the encodings that clients use."""

import base64
import functools
import json
from urllib.parse import quote, unquote_to_bytes

from mediaconform.fake_server.script import Exchange

MIN_KEY_LENGTH = 8
_DECODED_UP_TO = 2**20


def carries_key(key: str, request: Exchange, *, in_url: bool = True) -> bool:
    url = request.target.encode(errors="replace") if in_url else b""
    return shows_key(key, b"\n".join([url, *map(b": ".join, request.raw_headers), request.body]))


def shows_key(key: str, data: bytes) -> bool:
    texts = [data]
    if len(data) <= _DECODED_UP_TO and b"%" in data:
        texts.append(unquote_to_bytes(data))
    return any(form in text for text in texts for form in _forms(key))


@functools.lru_cache(maxsize=256)
def _forms(key: str) -> frozenset[bytes]:
    plain, in_json = key.encode(errors="replace"), json.dumps(key)[1:-1].encode()
    forms = {plain, plain.replace(b" ", b"+"), quote(plain, safe="").encode()}
    forms |= {in_json, in_json.replace(b"/", b"\\/"), plain.hex().encode(), plain.hex().upper().encode()}
    # Base64 spells a text in three ways, by how many bytes stand before it, as "user:" does in Basic.
    for skipped in range(3):
        middle = plain[skipped:][: (len(plain) - skipped) // 3 * 3]
        forms |= {base64.b64encode(middle), base64.urlsafe_b64encode(middle)}
    return frozenset(forms)
