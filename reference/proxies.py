"""The default transport: httpx's own, through the proxy that the environment names for each URL."""

import httpx
from httpx._utils import URLPattern, get_environment_proxies  # httpx offers its rules only with its client

from .core.http import tls_for


class SettingsError(httpx.ConnectError):
    """Trying again will not help."""


class ProxyChooser(httpx.AsyncBaseTransport):
    """Made for one call, since a pool that many calls share slows them all."""

    def __init__(self, *, use_proxies: bool = True) -> None:
        self._proxies = get_environment_proxies() if use_proxies else {}
        self._pools: dict[tuple[str, str | None], httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        scheme = request.url.scheme
        # The address guard puts an address in place of the host's name. NO_PROXY and a proxy need the name.
        named_url = request.extensions.get("named_url", request.url)
        try:
            proxy = self._proxy_for(named_url)
            if (scheme, proxy) not in self._pools:
                self._pools[scheme, proxy] = httpx.AsyncHTTPTransport(tls_for(scheme), proxy=proxy)
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise SettingsError(f"check the proxy variables and SSL_CERT_FILE: {error}") from None
        if proxy:
            request.url = named_url
            request.extensions.pop("sni_hostname", None)
        try:
            return await self._pools[scheme, proxy].handle_async_request(request)
        except (httpx.ConnectError, httpx.ProxyError) as error:  # httpx does not say to what
            route = " through the proxy" if proxy else ""
            kind = SettingsError if str(error).startswith("407 ") else httpx.ConnectError
            raise kind(f"cannot connect to {named_url.netloc.decode()}{route}: {error}") from None

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    def _proxy_for(self, url: httpx.URL) -> str | None:
        rules = {URLPattern(pattern): proxy for pattern, proxy in self._proxies.items()}
        most_specific_first = sorted(rules)
        return next((rules[pattern] for pattern in most_specific_first if pattern.matches(url)), None)
