"""Providers: the styles that have `assets` data, and where the host's configuration puts them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError

from ..core.errors import MediaError
from ..core.values import JsonObject
from ..recovery.call import origin_text
from ..safety.credentials import auth_key, is_http_url
from ..wire.call import WireCall
from .arguments import ArgumentError

_USER_INFO = re.compile(r"(?<=://)[^/?#]*@")
_BASE_URL = re.compile(r"(?:(?![?#])[!-~])+")


@dataclass(frozen=True)
class Provider:
    data: JsonObject  # the style's `assets`
    style: JsonObject | None = None  # None for the mock, which makes no request

    @property
    def name(self) -> str:
        return str(self.data["provider"])

    def configured(self, env: Mapping[str, str]) -> JsonObject:
        """The style, with the endpoint and the key variable that the host has for this tool."""
        style = self._with_key_variable()
        url = self._configured_url(env) or style["baseUrl"]
        if not _is_base_url(url):
            problem = f"{self.data.get('baseUrlEnv', 'baseUrl')} is not a base URL"
            raise MediaError("invalid_style", f"{problem}. Give one like http://localhost:8080")
        return style | {"baseUrl": _USER_INFO.sub("", url, count=1)}

    def readiness(self, env: Mapping[str, str]) -> JsonObject:
        """What `doctor` may say: whether there is a key, and never the key or a URL's password."""
        style = self._with_key_variable()
        needs_key = "auth" in style and not style["auth"].get("optional")
        key = "set" if auth_key(style, env) else "missing" if needs_key else "not needed"
        found: JsonObject = {"provider": self.name, "key": key}
        if "baseUrlEnv" in self.data:
            url = self._configured_url(env)
            found["url"] = (_USER_INFO.sub("***@", url) if _is_base_url(url) else "invalid") if url else None
        return found

    def _configured_url(self, env: Mapping[str, str]) -> str:
        return env.get(self.data["baseUrlEnv"], "").strip() if "baseUrlEnv" in self.data else ""

    def _with_key_variable(self) -> JsonObject:
        style = self.style or {}
        if "keyEnv" not in self.data:
            return style
        return style | {"auth": style["auth"] | {"env": [self.data["keyEnv"], *style["auth"]["env"]]}}


def provider_of(style: JsonObject) -> Provider:
    WireCall.check_style(style)
    try:
        schema.check("assets", style["assets"], "", ("assets",))
        entry = style["verbs"].get("image", {})
        if entry.get("mode") != "sync" or "base64Path" not in entry.get("output", ()):
            problem = "there is no sync image verb with output.base64Path"
            raise DocumentError("", ["assets"], problem, "Add one")
        if "keyEnv" in style["assets"] and "auth" not in style:
            raise DocumentError("", ["assets", "keyEnv"], "the style has no auth", 'Add "auth"')
    except DocumentError as error:
        raise MediaError("invalid_style", f"style: {error}") from None
    return Provider(style["assets"], style)


def infer(providers: Iterable[Provider], model: str | None) -> Provider:
    if model is None:
        raise ArgumentError("provider", 'is missing, and so is "model". Give either: mock needs no key')
    for provider in providers:
        if model.startswith(tuple(provider.data.get("modelPrefixes", ()))):
            return provider
        if model.startswith(tuple(provider.data.get("reservedPrefixes", ()))):
            raise ArgumentError(
                "model", f"is of a family that is not offered. Use {provider.data['defaultModel']}"
            )
    raise ArgumentError("model", 'does not tell who the provider is. Give "provider" too')


def host_of(url: str) -> str:
    return origin_text(url).partition("//")[2]


def _is_base_url(url: str) -> bool:
    # An @ in the path is what a password with a slash looks like, and it would be shown.
    return bool(_BASE_URL.fullmatch(url)) and is_http_url(url) and "@" not in _USER_INFO.sub("", url, count=1)
