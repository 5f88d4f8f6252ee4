"""What a written case's judge must know of a style: which request is a start, and where a key may go.

It is read from the style as the case wrote it, so an origin is a name such as `server`.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mediaconform.fake_server.script import ORIGINS, wildcard

_SLOT = re.compile(r"\{\+?[\w.]+\}")
_BASE_URL = re.compile(r"\{(\w+)\}(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True)
class Endpoint:
    origin: str
    method: str
    path: re.Pattern[str]

    def matches(self, origin: str, method: str, target: str) -> bool:
        same_place = origin == self.origin and self.path.fullmatch(target.partition("?")[0]) is not None
        return same_place and method == self.method


@dataclass(frozen=True)
class StyleFacts:
    variables: frozenset[str]
    trusted_origins: frozenset[str]
    starts: tuple[Endpoint, ...]


def facts_of(styles: Sequence[Any]) -> tuple[StyleFacts, ...]:
    """A style that is malformed on purpose has no facts: a port may do nothing with it."""
    facts = []
    for style in styles:
        with suppress(LookupError, TypeError, AttributeError):
            facts.append(_style(style))
    return tuple(facts)


def _style(style: Mapping[str, Any]) -> StyleFacts:
    entries = [entry for verb, entry in style["verbs"].items() if verb[0] not in "_$"]
    apis = [style, *(entry.get("earlier", {}) for entry in entries)]
    trusted = [*(api.get("baseUrl", "") for api in apis), *style.get("authOrigins", ())]
    keys = [name for api in apis for name in api.get("auth", {}).get("env", ())]
    in_headers = [name for value in style.get("headers", {}).values() for name in _VARIABLE.findall(value)]
    starts = [each["start"] for entry in entries for each in (entry, *entry.get("variants", ()))]
    return StyleFacts(
        variables=frozenset([*in_headers, *keys]),
        trusted_origins=frozenset(name for name in ORIGINS if any(f"{{{name}}}" in url for url in trusted)),
        starts=tuple(_endpoint(start, style["baseUrl"]) for start in starts),
    )


def _endpoint(start: Mapping[str, Any], base_url: str) -> Endpoint:
    base = _BASE_URL.match(base_url)
    origin, prefix = (base[1], base[2].rstrip("/")) if base else ("server", "")
    path = wildcard(_SLOT.sub("*", prefix + start["path"]).partition("?")[0])
    return Endpoint(origin, start.get("method", "POST").upper(), path)
