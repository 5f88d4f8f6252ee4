"""A style's keys: where they come from, and where they may go."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import cast

from ..core.http import Credentials, Origin, is_http_url, origin_of
from ..core.style import VARIABLE, Api
from ..core.values import JsonObject

MIN_SECRET_LENGTH = 8
HEADER_VALUE = re.compile(r"[\t -~]*")
BASE_URL = "an http(s) URL with no user name, password, query or fragment"


@dataclass(frozen=True)
class Auth:
    variables: tuple[str, ...] = ()  # none, if the style has no `auth`
    header: str = "Authorization"
    prefix: str = ""
    optional: bool = False
    origins: tuple[str, ...] = ()  # trusted besides the base URL's

    def key(self, env: Mapping[str, str]) -> str | None:
        values = (env.get(name, "").strip() for name in self.variables)
        return next(filter(None, values), None)

    def lacks_key(self, env: Mapping[str, str]) -> bool:
        return bool(self.variables) and not self.optional and not self.key(env)


def read_auth(style: JsonObject) -> Auth:
    auth = style.get("auth", {})
    named_alike = {key: auth[key] for key in ("header", "prefix", "optional") if key in auth}
    return Auth(tuple(auth.get("env", ())), origins=tuple(style.get("authOrigins", ())), **named_alike)


def credentials_of(api: Api, auth: Auth, env: Mapping[str, str]) -> Credentials:
    headers = api.headers_with(env)
    if key := auth.key(env):
        headers[auth.header] = auth.prefix + key
    return Credentials(headers, TrustedOrigins([api.base_url, *auth.origins]))


def is_base_url(url: str) -> bool:
    """None of the parts that it must lack would reach the provider as it was meant."""
    return is_http_url(url) and not re.search(r"[?#]|^[^/]*//[^/]*@", url)


def header_variables(api: Api) -> list[str]:
    return [name for value in api.headers.values() for name in VARIABLE.findall(value)]


def secrets_of(api: Api, auth: Auth, env: Mapping[str, str]) -> set[str]:
    values = (env.get(name, "").strip() for name in header_variables(api))
    key = auth.key(env)
    return {value for value in values if len(value) >= MIN_SECRET_LENGTH} | ({key} if key else set())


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
