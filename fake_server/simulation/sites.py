"""Where a request has arrived: at which provider, and at which of its origins."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .provider import Provider


@dataclass(frozen=True)
class Site:
    provider: Provider
    origin: str  # server, cdn or stranger
    urls: Mapping[str, str]  # of those three and of `links`, as replies from here name them

    @property
    def url(self) -> str:
        return self.urls[self.origin]


def sites_at(provider: Provider, origins: Mapping[str, str]) -> dict[str, Site]:
    """By origin."""
    return {origin: Site(provider, origin, {**origins, "links": origins["stranger"]}) for origin in origins}


def sites_by_name(provider: Provider) -> dict[str, Site]:
    """By the provider's real host names. A host that its file does not name gets one under `.example`."""
    if not provider.host_names.get("api"):
        return {}
    label = re.sub(r"[^a-z0-9]+", "-", provider.name.lower()).strip("-")[:50] or "provider"
    stranger = f"stranger.{label}.example"
    names = {"files": [f"files.{label}.example"], "links": [stranger], **provider.host_names}
    first = {
        "server": names["api"][0],
        "cdn": names["files"][0],
        "links": names["links"][0],
        "stranger": stranger,
    }
    urls = {origin: f"https://{name}" for origin, name in first.items()}
    by_origin = {"server": names["api"], "cdn": names["files"], "stranger": [*names["links"], stranger]}
    return {
        name: Site(provider, origin, {**urls, origin: f"https://{name}"})
        for origin, own_names in by_origin.items()
        for name in own_names
    }
