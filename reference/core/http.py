"""The one request path.

Invariants: a request is sent once; credentials go only to trusted origins, checked at every hop; a
URL's path and query are sent as they were given.
"""

import functools
import re
import ssl
import string
from collections.abc import AsyncIterator, Awaitable, Callable, Container, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import quote, urljoin

import httpx

from .errors import MediaError, TransportError

MAX_REDIRECTS = 10
_KEEPS_METHOD = {301: False, 302: False, 303: False, 307: True, 308: True}
_OWN_HEADERS = {"User-Agent": "mediaconform", "Accept-Encoding": "identity"}
_TARGET = re.compile(r"[^/]*//[^/?#]*/?([^#]*)")

Origin = tuple[str, str, int | None]


_parse = functools.lru_cache(maxsize=256)(httpx.URL)  # parsing is slow, and polls repeat their URL


def origin_of(url: str | httpx.URL) -> Origin:
    parsed = _parse(url) if isinstance(url, str) else httpx.URL(url)
    return parsed.scheme, parsed.host, parsed.port


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: Mapping[str, str] = field(repr=False)
    trusted: Container[Origin]  # the only origins that get `headers`
    body: bytes | None = field(default=None, repr=False)
    content_type: str = "application/json"
    follows_redirects: bool = True
    before_hop: Callable[[httpx.Request], Awaitable[None]] | None = None  # may refuse or redirect the hop


class Session:
    """The connections of one call."""

    def __init__(self, transport: httpx.AsyncBaseTransport, verb: str) -> None:
        self._transport = transport
        self._verb = verb
        self.deliveries = 0  # requests that may have reached a server

    @asynccontextmanager
    async def open(self, request: Request) -> AsyncIterator[httpx.Response]:
        """Yield the reply at the end of any redirects, with its body unread."""
        try:
            for _ in range(MAX_REDIRECTS + 1):
                async with aclosing(await self._send(request)) as response:
                    following = self._redirect(request, response)
                    if following is None:
                        yield response
                        return
                request = following
        except (httpx.RequestError, httpx.InvalidURL, ssl.SSLError) as error:
            raise TransportError(self._verb, str(error) or type(error).__name__) from None
        raise MediaError("provider_error", f"{self._verb}: too many redirects")

    async def _send(self, request: Request) -> httpx.Response:
        outgoing = _on_the_wire(request)
        if request.before_hop:
            await request.before_hop(outgoing)
        self.deliveries += 1
        try:
            return await self._transport.handle_async_request(outgoing)
        except httpx.ConnectError:
            self.deliveries -= 1
            raise

    def _redirect(self, request: Request, response: httpx.Response) -> Request | None:
        location = response.headers.get("Location")
        if not (request.follows_redirects and location and response.status_code in _KEEPS_METHOD):
            return None
        try:
            request = replace(request, url=_resolved(request.url, location))
        except ValueError:
            raise TransportError(self._verb, "a redirect has a malformed Location") from None
        if _KEEPS_METHOD[response.status_code] or request.method in ("GET", "HEAD"):
            return request
        return replace(request, method="GET", body=None)


def _resolved(url: str, location: str) -> str:
    """urljoin drops empty segments and an empty query, so a NUL holds their places."""

    def held(text: str) -> str:
        path, mark, query = text.partition("#")[0].partition("?")
        return re.sub("(?<=[^:]/)(?=/)", "\0", path) + mark + (query or "\0" * len(mark))

    return urljoin(held(url), held(location)).replace("\0", "")


def _on_the_wire(request: Request) -> httpx.Request:
    try:
        scheme, host, port = origin = origin_of(request.url)
    except UnicodeError:
        raise httpx.InvalidURL("a URL is not valid Unicode") from None
    target = _TARGET.match(request.url)
    if not (target and scheme in ("http", "https") and host and 0 <= (port or 0) <= 65535):
        raise httpx.InvalidURL("not an http(s) URL")
    given = {**_OWN_HEADERS, "Content-Type": request.content_type}
    if origin in request.trusted:
        given |= request.headers
    headers = {name.lower(): (name, value.strip(" \t")) for name, value in given.items()}
    if request.body is None:
        del headers["content-type"]
    # httpx would tidy the path, which breaks signed URLs.
    extensions = {"target": b"/" + quote(target[1], safe=string.punctuation).encode()}
    url, listed = _parse(request.url), list(headers.values())
    return httpx.Request(request.method, url, headers=listed, content=request.body, extensions=extensions)
