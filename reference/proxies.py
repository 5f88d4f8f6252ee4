"""The default transport: httpx's own, through the proxy that the environment names for each URL."""

import base64
import ipaddress
import re
import socket
import urllib.request
from contextlib import suppress
from urllib.parse import unquote

import httpx

from .core.http import tls_for
from .safety.credentials import MIN_SECRET_LENGTH

# A password ends at the last @, since people do not escape it. So it is never in a URL that an error could quote.
_PROXY = re.compile(r"(?P<scheme>\w+://)?(?:(?P<user>[^:]*):?(?P<password>.*)@)?(?P<place>.*)", re.DOTALL)
_EXEMPTION = re.compile(r"(?:\w+://)?(?P<host>.*?)(?:(?<!:):(?P<port>\d+))?/?")
_LOOPBACK = "localhost, 127.0.0.0/8, 0.0.0.0, ::1, ::"


class SettingsError(httpx.ConnectError):
    """Trying again will not help."""


class ProxyChooser(httpx.AsyncBaseTransport):
    """Made for one call, since a pool that many calls share slows them all."""

    def __init__(self, *, use_proxies: bool = True) -> None:
        self._settings = urllib.request.getproxies() if use_proxies else {}
        self._pools: dict[tuple[str, str | None], httpx.AsyncHTTPTransport] = {}

    def proxy_for(self, url: httpx.URL) -> str | None:
        proxy = self._settings.get(url.scheme) or self._settings.get("all")
        exemptions = re.findall(r"[^,\s]+", f"{_LOOPBACK}, {self._settings.get('no', '')}")
        return proxy if proxy and not any(_exempts(each, url) for each in exemptions) else None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # The address guard puts an address in place of the host's name. NO_PROXY and a proxy need the name.
        named_url = request.extensions.get("named_url", request.url)
        route = scheme, proxy = named_url.scheme, self.proxy_for(named_url)
        try:
            if route not in self._pools:
                self._pools[route] = httpx.AsyncHTTPTransport(tls_for(scheme), proxy=proxy and _parsed(proxy))
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise SettingsError(f"check the proxy variables and SSL_CERT_FILE: {error}") from None
        if proxy:
            request.url = named_url
            request.extensions.pop("sni_hostname", None)
        try:
            return await self._pools[route].handle_async_request(request)
        except (httpx.ConnectError, httpx.ProxyError) as error:  # httpx does not say to what
            way = " through the proxy" if proxy else ""
            kind = SettingsError if str(error).startswith("407 ") else httpx.ConnectError
            raise kind(f"cannot connect to {named_url.netloc.decode()}{way}: {error}") from None

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()


def proxy_secrets() -> set[str]:
    """A proxy's error page may repeat the header that it was sent."""
    secrets = set()
    for user, password in filter(None, map(_login, urllib.request.getproxies().values())):
        secrets |= {password, base64.b64encode(f"{user}:{password}".encode(errors="replace")).decode()}
    return {secret for secret in secrets if len(secret) >= MIN_SECRET_LENGTH}


def _login(proxy: str) -> tuple[str, str] | None:
    parts = _PROXY.fullmatch(proxy.strip())
    return (unquote(parts["user"]), unquote(parts["password"])) if parts and "@" in proxy else None


def _parsed(proxy: str) -> httpx.Proxy:
    url = _PROXY.sub(lambda parts: (parts["scheme"] or "http://") + parts["place"], proxy.strip(), 1)
    return httpx.Proxy(url, auth=_login(proxy))


def _exempts(entry: str, url: httpx.URL) -> bool:
    """As curl reads NO_PROXY: an address, a range, or a domain with all below it. A port may follow."""
    host = url.host.rstrip(".")
    with suppress(ValueError):
        return _address(host) in ipaddress.ip_network(re.sub(r"[\[\]]", "", entry), strict=False)
    parts = _EXEMPTION.fullmatch(entry.lower())
    if not parts or parts["port"] not in (None, str(url.port or {"http": 80}.get(url.scheme, 443))):
        return False
    return entry == "*" or f".{host}".endswith("." + parts["host"].strip("*.[]"))


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    with suppress(OSError):
        return ipaddress.IPv4Address(socket.inet_aton(host))  # which takes 127.1 too, as the resolver does
    address = ipaddress.IPv6Address(host)
    return address.ipv4_mapped or address
