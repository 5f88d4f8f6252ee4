"""Hides the values that --pass-env gave a port. Hide a text before it is cut, or half a value would stay."""

import base64
import functools
import json
import re
from collections.abc import Mapping
from typing import Any

MIN_LENGTH = 8  # a shorter value, such as "1" or "true", would be found everywhere


class Secrets:
    def __init__(self, values: Mapping[str, str], shape: re.Pattern[str] | None = None) -> None:
        """`shape` is that of secrets whose values we do not know."""
        kept = {name: value.strip() for name, value in values.items() if len(value.strip()) >= MIN_LENGTH}
        longest_first = sorted(kept.items(), key=lambda item: -len(item[1]))
        self._patterns = [(f"{{${name}}}", _in_any_spelling(value)) for name, value in longest_first]
        self._patterns += [("{a key}", shape)] if shape else []

    def hide(self, text: str) -> str:
        for stand_in, pattern in self._patterns:
            text = pattern.sub(stand_in.replace("\\", r"\\"), text)
        return text

    def hide_bytes(self, data: bytes) -> bytes:
        if not self._patterns:
            return data
        return self.hide(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def hide_leaf(self, value: Any) -> Any:
        """A JSON value that holds no other. A secret of digits may come as a number."""
        hidden = self.hide(str(value))
        return value if hidden == str(value) else hidden


@functools.lru_cache(maxsize=256)
def _in_any_spelling(value: str) -> re.Pattern[str]:
    """As it is, with any of its characters escaped as in JSON or a URL, or in base64."""
    data = value.encode(errors="surrogateescape")
    # Base64 spells a text in three ways, by how many bytes stand before it.
    middles = (data[skipped:][: (len(data) - skipped) // 3 * 3] for skipped in range(3))
    in_base64 = (re.escape(base64.b64encode(middle).decode()) for middle in middles)
    return re.compile("|".join(["".join(map(_character, value)), *in_base64]))


def _character(character: str) -> str:
    data = character.encode(errors="surrogateescape")
    units = character.encode("utf-16-be", errors="surrogatepass").hex(" ", 2).split()
    slashes = r"\\{1,8}"  # text may be escaped more than once
    escapes = [
        "".join(f"{slashes}u{unit}" for unit in units),
        "".join(f"(?:%|{slashes}x){byte:02x}" for byte in data),
    ]
    short = json.dumps(character, ensure_ascii=False)[-2]  # the n of \n
    behind_a_slash = "" if character.isalnum() else f"|{slashes}{re.escape(short)}"
    return f"(?:{re.escape(character)}|(?i:{'|'.join(escapes)}){behind_a_slash})"
