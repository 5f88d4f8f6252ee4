"""The one request path.

Invariants: a request is sent once; credentials go only to trusted origins, checked at every hop; a
URL's path and query are sent as they were given.
"""

import functools
import re
import ssl
import string
from collections.abc import Awaitable, Callable, Container, Mapping
from contextlib import AbstractContextManager, aclosing, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from urllib.parse import quote, urljoin

import httpx

from . import paths, values
from .errors import EnvelopeError, HttpStatusError, MediaError, NotJsonError, TransportError
from .style import Api

MAX_REDIRECTS = 10
MAX_QUOTED = 1_000
_KEEPS_METHOD = {301: False, 302: False, 303: False, 307: True, 308: True}
_OWN_HEADERS = {"User-Agent": "mediaconform", "Accept-Encoding": "identity"}
_PATH_AND_QUERY = re.compile(r"[^/]*//[^/?#]*/?([^#]*)")
_parse = functools.lru_cache(maxsize=256)(httpx.URL)  # parsing is slow, and polls repeat their URL

T = TypeVar("T")
Origin = tuple[str, str, int | None]
Read = Callable[[httpx.Response], Awaitable[T]]  # takes a reply whose body is still unread


@dataclass(frozen=True, repr=False)
class Credentials:
    headers: Mapping[str, str]
    trusted: Container[Origin]  # the only origins that get them


@dataclass(frozen=True, repr=False)
class Request:
    method: str
    url: str
    body: bytes | None = None
    # The rest are for the layers.
    content_type: str | None = None  # if the body is not JSON
    headers: Mapping[str, str] = field(default_factory=dict)  # these go only where the credentials go
    anonymous: bool = False
    follows_redirects: bool = True
    before_hop: Callable[[httpx.Request], Awaitable[None]] | None = None  # may refuse or change the hop


def shortened(text: str, limit: int = MAX_QUOTED) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


class Reader:
    """How a call reads its replies. `safety` passes in one with caps and redaction."""

    def reading(self, url: str, response: httpx.Response) -> AbstractContextManager[None]:
        """Stands around each reply, a redirect too."""
        return nullcontext()

    async def text(self, response: httpx.Response) -> str:
        return (await response.aread()).decode("utf-8-sig", "replace")

    async def json(self, response: httpx.Response) -> Any:
        """Raises ValueError if the body is not JSON."""
        return values.parse(await self.text(response))

    def quote(self, text: str) -> str:
        """The provider's own words, made fit for an error message."""
        return shortened(text)


@dataclass(repr=False)
class Client:
    """Sends the requests of one call. Its connections last for an `async with` block."""

    verb: str
    api: Api
    credentials: Credentials
    reader: Reader
    make_transport: Callable[[], httpx.AsyncBaseTransport]

    async def __aenter__(self) -> None:
        self._transport = await self.make_transport().__aenter__()

    async def __aexit__(self, *error: Any) -> None:
        await self._transport.__aexit__(*error)

    async def send(self, request: Request, read: Read[T]) -> T:
        """What `read` makes of the reply at the end of any redirects."""
        try:
            for _ in range(MAX_REDIRECTS + 1):
                hop = _on_the_wire(request, self.credentials)
                if request.before_hop:
                    await request.before_hop(hop)
                async with aclosing(await self._transport.handle_async_request(hop)) as response:
                    with self.reader.reading(request.url, response):
                        if (following := _redirected(request, response)) is None:
                            return await read(response)
                request = following
        except (httpx.RequestError, httpx.InvalidURL, ssl.SSLError) as error:
            raise TransportError(self.verb, str(error) or type(error).__name__) from error
        raise MediaError("provider_error", f"{self.verb}: too many redirects")

    async def read_json(self, response: httpx.Response) -> Any:
        """The JSON of a reply that passes the three checks: status, JSON, envelope."""
        if not response.is_success:
            raise await self.http_error(response)
        try:
            reply = await self.reader.json(response)
        except ValueError:
            raise NotJsonError(self.verb) from None
        if envelope := self.api.envelope:
            code = paths.read(reply, envelope.code_path)
            if code is not paths.ABSENT and not any(values.equal(code, ok) for ok in envelope.ok_values):
                shown = self.reader.quote(code if isinstance(code, str) else values.canonical(code))
                raise EnvelopeError(shown, self.message_at(reply, envelope.message_path))
        return reply

    async def http_error(self, response: httpx.Response) -> HttpStatusError:
        body = await self.reader.text(response)
        return HttpStatusError(response.status_code, response.headers, body, self.reader.quote(body))

    def message_at(self, reply: Any, path: str) -> str:
        message = paths.read(reply, path) if path else None
        return self.reader.quote(message) if isinstance(message, str) else ""


@functools.cache
def tls_for(scheme: str) -> ssl.SSLContext:
    """Loading the authorities is slow, so all calls share them, and plain HTTP does without."""
    return httpx.create_ssl_context() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def percent_encoded(text: str) -> str:
    return quote(text, safe="", errors="surrogatepass")


def origin_of(url: str | httpx.URL) -> Origin:
    parsed = _parse(url) if isinstance(url, str) else httpx.URL(url)
    return parsed.scheme, parsed.host, parsed.port


def origin_text(url: str) -> str:
    return f"{_parse(url).scheme}://{_parse(url).netloc.decode()}"


def is_http_url(url: str) -> bool:
    try:
        scheme, host, port = origin_of(url)
    except (httpx.InvalidURL, UnicodeError, TypeError):
        return False
    return scheme in ("http", "https") and bool(host) and 0 <= (port or 0) <= 65535


class ExactURL(httpx.URL):
    """Only for httpx, which tidies a path and so breaks signed URLs. Its `target` extension fails by proxy."""

    def __init__(self, url: httpx.URL, path_and_query: bytes) -> None:
        super().__init__(url)
        self._path_and_query = path_and_query

    @property
    def raw_path(self) -> bytes:
        return self._path_and_query


def _on_the_wire(request: Request, credentials: Credentials) -> httpx.Request:
    target = _PATH_AND_QUERY.match(request.url)
    if not (target and is_http_url(request.url)):
        raise httpx.InvalidURL("not an http(s) URL")
    given = [*_OWN_HEADERS.items(), ("Content-Type", "application/json")]
    if origin_of(request.url) in credentials.trusted and not request.anonymous:
        given += [*credentials.headers.items(), *request.headers.items()]
    if request.content_type:
        given.append(("Content-Type", request.content_type))
    headers = {name.lower(): (name, value.strip(" \t")) for name, value in given}  # the last of a name wins
    if request.body is None:
        del headers["content-type"]
    url = _parse(request.url)
    hop = httpx.Request(request.method.upper(), url, headers=list(headers.values()), content=request.body)
    hop.url = ExactURL(url, b"/" + quote(target[1], safe=string.punctuation).encode())
    return hop


def _redirected(request: Request, response: httpx.Response) -> Request | None:
    location = response.headers.get("Location")
    if not (request.follows_redirects and location and response.status_code in _KEEPS_METHOD):
        return None
    try:
        request = replace(request, url=_resolved(request.url, location))
    except ValueError:
        raise httpx.InvalidURL("a redirect has a malformed Location") from None
    if _KEEPS_METHOD[response.status_code] or request.method.upper() in ("GET", "HEAD"):
        return request
    return replace(request, method="GET", body=None)


def _resolved(url: str, location: str) -> str:
    """RFC 3986. Python's urljoin drops empty segments and an empty query, so a NUL holds their places."""

    def held(text: str) -> str:
        path, mark, query = text.partition("#")[0].partition("?")
        path = re.sub("(?<=[^:]/)(?=/)", "\0", path)
        return path + mark + (query or "\0") if mark else path

    return urljoin(held(url), held(location)).replace("\0", "")
