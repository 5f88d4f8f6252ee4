"""Providers: the styles that have `assets` data, and where the host's configuration puts them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError

from ..core.errors import MediaError
from ..core.style import Api, Frozen
from ..core.values import JsonObject
from ..safety.credentials import BASE_URL, Auth, is_base_url, read_auth
from ..safety.reader import Service
from ..style import document_faults, read_style
from ..wire.entry import WireEntry
from ..wire.selectors import read_selector, read_selectors
from .arguments import ArgumentError

_VISIBLE_ASCII = re.compile("[!-~]+")


class Endpoint(Frozen):
    """A provider's image verb, and where its reply has more than the images."""

    def __init__(self, service: Service, entry: WireEntry, reply: JsonObject) -> None:
        self.service = service
        self.entry = entry
        self.revised_prompt = read_selector(reply.get("revisedPromptPath"))
        self.text = read_selector(reply.get("textPath"))
        self.usage = read_selectors(reply.get("usage", {}))
        self.cost = read_selector(reply.get("cost", {}).get("path"))
        self.cost_units_per_usd: int = reply.get("cost", {}).get("unitsPerUsd", 1)
        self.details = read_selectors(reply.get("details", {}))
        self.extra_images_warning: str | None = reply.get("extraImagesWarning")


@dataclass(frozen=True)
class Provider:
    data: JsonObject  # the style's `assets`, whose size rules and setting rules are tables for `plan`
    auth: Auth
    endpoint: Endpoint | None = None  # None for the mock, which makes no request

    @property
    def name(self) -> str:
        return str(self.data["provider"])

    def located(self, api: Api, env: Mapping[str, str]) -> Api:
        """With the base URL that the host has for this tool."""
        url = self._configured_url(env) or api.base_url
        if not _is_base_url(url):
            problem = f"{self.data.get('baseUrlEnv', 'baseUrl')} is not {BASE_URL}"
            raise MediaError("invalid_style", f"{problem}. Give one like http://localhost:8080")
        return replace(api, base_url=url)

    def readiness(self, env: Mapping[str, str]) -> JsonObject:
        """What `doctor` may say: whether there is a key, and never the key or a URL's password."""
        found: JsonObject = {"provider": self.name, "key": "set"}
        if not self.auth.key(env):
            found["key"] = "missing" if self.auth.lacks_key(env) else "not needed"
        if "baseUrlEnv" in self.data:
            url = self._configured_url(env)
            found["url"] = (url if _is_base_url(url) else "invalid") if url else None
        return found

    def _configured_url(self, env: Mapping[str, str]) -> str:
        return env.get(self.data["baseUrlEnv"], "").strip() if "baseUrlEnv" in self.data else ""


def read_provider(document: JsonObject) -> Provider:
    style, data = read_style(document), document["assets"]
    entry, auth = style.wire_entry("image"), read_auth(document)
    with document_faults():
        schema.check("assets", data, "", ("assets",))
        if not entry or entry.is_async or not entry.output.base64:
            raise DocumentError("", ["assets"], "no sync image verb has output.base64Path", "Add one")
        if "keyEnv" in data:
            if not auth.variables:
                raise DocumentError("", ["assets", "keyEnv"], "the style has no auth", 'Add "auth"')
            auth = replace(auth, variables=(data["keyEnv"], *auth.variables))
    return Provider(data, auth, Endpoint(style.routes["image"].service, entry, data.get("reply", {})))


def infer(providers: Iterable[Provider], model: str | None) -> Provider:
    if model is None:
        raise ArgumentError("provider", 'is missing, and so is "model". Give either: mock needs no key')
    for provider in providers:
        if model.startswith(tuple(provider.data.get("modelPrefixes", ()))):
            return provider
        if model.startswith(tuple(provider.data.get("reservedPrefixes", ()))):
            offered = provider.data["defaultModel"]
            raise ArgumentError("model", f"is of a family that is not offered. Use {offered}")
    raise ArgumentError("model", 'does not tell who the provider is. Give "provider" too')


def _is_base_url(url: str) -> bool:
    # An @ in the path is what a password with a slash looks like, and it would be shown.
    return bool(_VISIBLE_ASCII.fullmatch(url)) and is_base_url(url) and "@" not in url
