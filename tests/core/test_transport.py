"""The default transport, on real loopback sockets: proxies and TLS, which the cases do not reach.

A client that ignores the proxy variables: https://github.com/diegosouzapw/OmniRoute/issues/1904
"""

import asyncio
import base64
import json
import socket
import ssl
from contextlib import AsyncExitStack
from urllib.parse import unquote, urlsplit

import httpx
import pytest
import trustme
from layer_kit import FOX, KEY, served

from mediaconform.reference import MediaError
from mediaconform.reference.core.http import tls_for
from mediaconform.reference.download import guard
from mediaconform.reference.proxies import ProxyChooser

API, FILES = "api.test", "files.test"
FILE = "/a/../fox.png?sign=%2f"


class Network:
    """A provider and a forwarding proxy, each of which keeps the request lines that it was sent."""

    def __init__(self, stack):
        self.stack = stack
        self.at_provider, self.at_proxy = [], []
        self.file_host = API

    async def start(self, tls=None):
        self.scheme = "https" if tls else "http"
        self.port = await self._listen(self._provide, tls)
        self.origin = f"{self.scheme}://{API}:{self.port}"
        self.proxy = f"http://127.0.0.1:{await self._listen(self._forward)}"

    async def _listen(self, answer, tls=None):
        server = await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls)
        self.stack.callback(server.close)
        return server.sockets[0].getsockname()[1]

    async def _provide(self, reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        self.at_provider.append(head.partition(" HTTP/")[0])
        if head.startswith("POST"):
            await reader.readuntil(b"}")
        job = {"id": "j1", "state": "ok", "url": f"{self.scheme}://{self.file_host}:{self.port}{FILE}"}
        body = FOX if "fox.png" in head else json.dumps(job).encode()
        writer.write(
            b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
        )
        writer.close()

    async def _forward(self, reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        self.at_proxy.append(head)
        method, target, _ = head.split(" ", 2)
        from_provider, to_provider = await asyncio.open_connection("127.0.0.1", self.port)
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            to_provider.write(head.replace(f"http://{urlsplit(target).netloc}", "", 1).encode())
        await asyncio.gather(copy(reader, to_provider), copy(from_provider, writer), return_exceptions=True)

    @property
    def proxied(self):
        return [head.partition(" HTTP/")[0] for head in self.at_proxy]


async def copy(reader, writer):
    while piece := await reader.read(65536):
        writer.write(piece)
    writer.close()


@pytest.fixture
async def network(monkeypatch):
    """Its names lead to loopback, since loopback by its own name is never proxied."""
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *more, **named: look_up("127.0.0.1", *more, **named))
    async with AsyncExitStack() as stack:
        yield Network(stack)


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """Makes a server's TLS context for some names, under an authority that SSL_CERT_FILE names."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def for_names(*names):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(*names).configure_cert(context)
        return context

    tls_for.cache_clear()
    yield for_names
    tls_for.cache_clear()


@pytest.fixture
def public_name(network, monkeypatch):
    """Puts the file on a second host, which the guard takes for a public one."""
    monkeypatch.setattr(guard, "is_public", lambda address: True)
    network.file_host = FILES


async def fox_from(network, folder):
    result = await served(network.origin).image("fox", output_dir=folder)
    assert (folder / result["files"][0]["path"]).read_bytes() == FOX
    assert network.at_provider == ["POST /jobs", "GET /jobs/j1", f"GET {FILE}"]


async def test_a_call_goes_through_the_proxy_by_http(network, monkeypatch, tmp_path):
    await network.start()
    monkeypatch.setenv("HTTP_PROXY", network.proxy)

    await fox_from(network, tmp_path)

    origin = network.origin
    assert network.proxied == [f"POST {origin}/jobs", f"GET {origin}/jobs/j1", f"GET {origin}{FILE}"]


async def test_a_call_goes_through_the_proxy_by_connect(network, certificate, monkeypatch, tmp_path):
    await network.start(certificate(API))
    monkeypatch.setenv("HTTPS_PROXY", network.proxy)

    await fox_from(network, tmp_path)

    assert network.proxied == [f"CONNECT {API}:{network.port}"] * 3
    assert KEY not in "".join(network.at_proxy)


@pytest.mark.parametrize("no_proxy", ["", FILES, "*"])
async def test_a_guarded_host_keeps_its_name_for_the_proxy_and_for_tls(
    network, certificate, public_name, monkeypatch, tmp_path, no_proxy
):
    await network.start(certificate(API, FILES))
    monkeypatch.setenv("ALL_PROXY", network.proxy)
    monkeypatch.setenv("NO_PROXY", no_proxy)

    await fox_from(network, tmp_path)

    api, files = f"CONNECT {API}:{network.port}", f"CONNECT {FILES}:{network.port}"
    assert network.proxied == {"": [api, api, files], FILES: [api, api], "*": []}[no_proxy]


async def test_the_guard_refuses_a_private_host_before_the_proxy_hears_of_it(network, monkeypatch, tmp_path):
    await network.start()
    network.file_host = FILES
    monkeypatch.setenv("HTTP_PROXY", network.proxy)

    with pytest.raises(MediaError, match="is a private address"):
        await served(network.origin).image("fox", output_dir=tmp_path)

    assert (len(network.proxied), len(network.at_provider)) == (2, 2)


@pytest.mark.parametrize("host", ["127.0.0.1", "127.1", "localhost", "comfy.localhost"])
async def test_loopback_is_never_proxied(network, monkeypatch, tmp_path, host):
    await network.start()
    network.file_host, network.origin = host, f"http://{host}:{network.port}"
    monkeypatch.setenv("HTTP_PROXY", network.proxy)

    await fox_from(network, tmp_path)

    assert network.proxied == []


@pytest.mark.parametrize("no_proxy", ["localhost,fd00::/8", "[::1]", "a:b:c, <local>, /, 10.0.0.0/99"])
async def test_no_proxy_alone_stops_no_call(network, monkeypatch, tmp_path, no_proxy):
    await network.start()
    monkeypatch.setenv("NO_PROXY", no_proxy)

    await fox_from(network, tmp_path)


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("", ["[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "localhost."], ["localhost.test", "128.0.0.1"]),
        ("10.0.0.0/8 fd00::/8", ["10.1.2.3", "[fd12::1]"], ["11.0.0.1", "[fe80::1]", "10.test"]),
        ("[fd00::1],192.0.2.1", ["[fd00:0::1]", "192.0.2.1"], ["[fd00::2]", "192.0.2.10"]),
        (" .Corp.TEST. ,,", ["corp.test", "a.corp.test", "corp.test."], ["notcorp.test", "test"]),
        ("*.corp.test,api.test:8188", ["a.corp.test", "api.test:8188"], ["api.test"]),
        ("http://api.test/,.", ["api.test"], ["other.test"]),
        ("*", ["api.test", "[fd00::1]"], []),
    ],
)
def test_no_proxy_is_read_as_curl_reads_it(monkeypatch, no_proxy, direct, proxied):
    monkeypatch.setenv("ALL_PROXY", "proxy.test")
    monkeypatch.setenv("NO_PROXY", no_proxy)

    chosen = [host for host in direct + proxied if ProxyChooser().proxy_for(httpx.URL(f"http://{host}/"))]

    assert chosen == proxied


@pytest.mark.parametrize("password", ["hunter2secret#x", "12345678/x?y@z", "hunter2%23secret"])
async def test_a_proxys_password_reaches_it_as_typed_and_shows_nowhere(network, monkeypatch, password):
    async def refuse_and_echo(reader, writer):
        network.at_proxy.append(head := await reader.readuntil(b"}"))
        writer.write(b"HTTP/1.1 503 No\r\nContent-Length: %d\r\n\r\n%b" % (len(head), head))
        writer.close()

    monkeypatch.setenv(
        "HTTP_PROXY", f"http://me:{password}@127.0.0.1:{await network._listen(refuse_and_echo)}"
    )
    token = base64.b64encode(f"me:{unquote(password)}".encode())

    with pytest.raises(MediaError, match=r"Proxy-Authorization: Basic \*\*\*") as failure:
        await served(f"http://{API}").image("fox")

    assert token in network.at_proxy[0]
    assert token.decode() not in json.dumps(failure.value.to_json())


async def test_a_malformed_proxy_is_named_and_nothing_is_charged(network, monkeypatch):
    await network.start()
    monkeypatch.setenv("HTTP_PROXY", "ftp://me:hunter2#x@127.0.0.1")

    with pytest.raises(MediaError, match="proxy variables") as failure:
        await served(network.origin).image("fox")

    assert (failure.value.may_be_charged, network.at_provider) == (False, [])
    assert "hunter2" not in failure.value.message


@pytest.mark.parametrize("route", ["", " through the proxy"])
async def test_a_failed_connection_says_where_to(network, monkeypatch, route):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        place = f"{API}:{not_listening.getsockname()[1]}"
        monkeypatch.setenv("HTTP_PROXY", place if route else "")
        with pytest.raises(MediaError, match=f"cannot connect to {place}{route}: ") as failure:
            await served(f"http://{place}").image("fox")

    assert (failure.value.transient, failure.value.may_be_charged) == (True, False)


async def test_a_certificate_for_another_name_stops_the_start_before_it_is_sent(network, certificate):
    await network.start(certificate("other.test"))

    with pytest.raises(MediaError, match="certificate") as failure:
        await served(network.origin).image("fox")

    assert (failure.value.code, failure.value.may_be_charged, network.at_provider) == ("transport", False, [])
