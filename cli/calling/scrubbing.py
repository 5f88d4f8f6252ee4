"""Takes out of a recording whatever must not be shared, or would lead a replay away from the fake server.

Invariant: when in doubt, a value goes. The expectations are worked out from what is left, so they still fit.
"""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mediaconform.conformance.judge.matching import is_matcher
from mediaconform.fake_server.templates import GENERATORS
from mediaconform.reference.binary import SNIFF_BYTES
from mediaconform.reference.core.errors import MediaError
from mediaconform.reference.core.http import is_http_url, origin_of
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.download import inline
from mediaconform.reference.safety.credentials import MIN_SECRET_LENGTH, TrustedOrigins
from mediaconform.reference.safety.redaction import Redactor, without_media

from .stand_ins import StandIns, type_of

HIDDEN = "redacted"
URL = re.compile(r"""(?i)(https?://[^\s"'<>/?#\\]*)([^\s"<>?#\\]*)(\?[^\s"<>#\\]*)?(?:#[^\s"<>\\]*)?""")
_SECRET_NAME = re.compile(
    r"(?i)(key|token|secret|signature|passw(or)?d|credential|authorization|cookie|jwt|hmac)s?([-_]?id)?$"
    r"|(^|[-_])(sig|auth|policy|session)$"
)
# What may be a signature or an unguessable name: a long run with a digit, or a segment that carries settings.
_OPAQUE = re.compile(r"(?<![\w%+=~-])(?:(?=[\w%+=~-]*[0-9])[\w%+=~-]{16,}|[\w%+=~-]{32,}|s--[\w-]+--)")
_BASE64 = re.compile(r"[A-Za-z0-9+/_\r\n-]{16,}={0,2}\s*")
_SURELY_MEDIA = 100  # characters of base64, whatever they decode to
_PAIR = re.compile(r"(?<=[?&])([\w.\[\]-]+=)([^&\s\"'<>]+)")
_LOCAL_PATH = re.compile(r"""(?<![\w}/.])(?:/(?:home|Users|root|tmp|mnt|var|private)/|[A-Z]:\\)[^\s"']*""")
_PLACEHOLDER = re.compile(r"\{(server|cdn|stranger|dir|state)\}")


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name[-40:]))


class Scrubber:
    """Secrets are learnt while scrubbing, and may be echoed anywhere, so scrub everything twice."""

    def __init__(self, style: JsonObject, secrets: Collection[str], job_id: str | None) -> None:
        self.stand_ins = StandIns()
        self._base = origin_of(style["baseUrl"])
        self._trusted = TrustedOrigins(style.get("authOrigins", ()))
        self._untrusted = "stranger" if style.get("authOrigins") else "cdn"
        self._job_id = job_id
        self._secrets = set(secrets)
        self.use_what_was_learnt()

    def use_what_was_learnt(self) -> None:
        short = {secret for secret in self._secrets if len(secret) < MIN_SECRET_LENGTH}
        self._redactor = Redactor(self._secrets - short)
        # A short key, as local servers take, counts only as a whole word: "k" must not spoil "task".
        self._short_keys = [re.compile(rf"(?<![\w{{]){re.escape(key)}(?![\w}}])") for key in short]

    def hide(self, secret: str) -> str:
        if MIN_SECRET_LENGTH <= len(secret) <= 4096 and secret != self._job_id:
            self._secrets.add(secret)
        return HIDDEN

    def place_of(self, url: str) -> str:
        """Which of the fake's origins plays this one."""
        if not is_http_url(url):
            return self._untrusted
        origin = origin_of(url)
        return "server" if origin == self._base else "cdn" if origin in self._trusted else self._untrusted

    def value(self, value: Any, name: str = "") -> Any:
        """For a reply's JSON, an argument or an option."""
        if isinstance(value, dict):
            return {self._key(key): self.value(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, name) for item in value]
        if isinstance(value, Path):
            with value.open("rb") as file:
                data = file.read(16 * SNIFF_BYTES)
            return self._data_uri(f"data:{type_of(data)};base64,", data)
        if not isinstance(value, str):
            return value
        if value == self._job_id or URL.match(value):
            return self.text(value.replace(" ", "%20") if URL.match(value) and "\n" not in value else value)
        if value and is_secret_name(name):
            return self.hide(value)
        return self._media(value) or self.text(value)

    def text(self, text: str) -> str:
        text = URL.sub(self._url, _PLACEHOLDER.sub(r"(\1)", text))
        text = _LOCAL_PATH.sub(lambda path: os.path.split(path[0].replace("\\", "/"))[1], text)
        return without_media(self.without_secrets(text))

    def without_secrets(self, text: str) -> str:
        """For text that has to stay as it is otherwise, such as a template."""
        text = self._redactor.text(_PAIR.sub(self._pair, text))
        for key in self._short_keys:
            text = key.sub(HIDDEN, text)
        return text

    def without_opaque(self, text: str) -> str:
        return _OPAQUE.sub(lambda run: run[0] if run[0] == self._job_id else HIDDEN, text)

    def _pair(self, pair: re.Match[str]) -> str:
        is_secret = is_secret_name(pair[1][:-1]) and "{" not in pair[2]
        return pair[1] + self.hide(unquote(pair[2])) if is_secret else pair[0]

    def _url(self, url: re.Match[str]) -> str:
        if "@" in url[1]:
            self.hide(url[1].rpartition("@")[0].rpartition(":")[2])
        # No list of names covers every way to sign, so no value of a query stays.
        pairs = [pair.partition("=") for pair in (url[3] or "?")[1:].split("&") if pair]
        for name, _, value in pairs:
            if is_secret_name(name) or _OPAQUE.fullmatch(value):
                self.hide(unquote(value))
        query = "&".join(f"{self.without_opaque(name)}={HIDDEN}" for name, equals, _ in pairs if equals)
        return f"{{{self.place_of(url[1])}}}{self.without_opaque(url[2])}{query and '?'}{query}"

    def _key(self, key: str) -> str:
        means_something = key in ("$use", "$from", *GENERATORS) or is_matcher({key: None})
        return f"_{key}" if means_something else self.text(key)

    def _media(self, text: str) -> JsonObject | None:
        if inline.is_data_uri(text):
            with suppress(MediaError):
                data, label = inline.decode_data_uri(text)
                return self._data_uri(f"data:{self.text(label.content_type)};base64,", data)
        elif _BASE64.fullmatch(text):
            with suppress(ValueError):
                data = inline.decode_base64(text)
                if len(text) >= _SURELY_MEDIA or type_of(data):
                    return {"$base64": self.stand_ins.of(data)}
        return None

    def _data_uri(self, head: str, data: bytes) -> JsonObject:
        return {"$text": [head, {"toBase64": self.stand_ins.of(data)}]}
