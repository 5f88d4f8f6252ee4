"""A style's keys: where they come from, and where they may go."""

from collections.abc import Iterable, Mapping
from typing import cast

import httpx

from ..core.call import VARIABLE
from ..core.http import Origin, origin_of
from ..core.values import JsonObject

MIN_SECRET_LENGTH = 8


def auth_key(style: JsonObject, env: Mapping[str, str]) -> str | None:
    values = (env.get(name, "").strip() for name in style.get("auth", {}).get("env", ()))
    return next(filter(None, values), None)


def header_variables(style: JsonObject) -> list[str]:
    return [name for value in style.get("headers", {}).values() for name in VARIABLE.findall(value)]


def secrets_of(style: JsonObject, env: Mapping[str, str]) -> set[str]:
    values = (env.get(name, "").strip() for name in header_variables(style))
    key = auth_key(style, env)
    return {value for value in values if len(value) >= MIN_SECRET_LENGTH} | ({key} if key else set())


def is_http_url(url: str) -> bool:
    try:
        scheme, host, port = origin_of(url)
    except (httpx.InvalidURL, UnicodeError, TypeError):
        return False
    return scheme in ("http", "https") and bool(host) and 0 <= (port or 0) <= 65535


class TrustedOrigins:
    """Origins, of which `https://*.example.com` stands for every host below that domain."""

    def __init__(self, urls: Iterable[str]) -> None:
        self._origins = [origin_of(url) for url in urls]

    def __contains__(self, origin: object) -> bool:
        scheme, host, port = cast(Origin, origin)
        return any(
            (scheme, port) == (trusted_scheme, trusted_port)
            and (host.endswith(pattern[1:]) if pattern.startswith("*.") else host == pattern)
            for trusted_scheme, pattern, trusted_port in self._origins
        )
