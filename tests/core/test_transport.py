"""The default transport, on real loopback sockets: proxies and TLS, which the cases do not reach.

A client that ignores the proxy variables: https://github.com/diegosouzapw/OmniRoute/issues/1904
"""

import asyncio
import json
import socket
import ssl
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

import pytest
import trustme
from layer_kit import FOX, KEY, served

from mediaconform.reference import MediaError
from mediaconform.reference.core.http import tls_for
from mediaconform.reference.download import guard

FILE = "/a/../fox.png?sign=%2f"


class Network:
    """A provider and a forwarding proxy, each of which keeps the request lines that it was sent."""

    def __init__(self, stack):
        self.stack = stack
        self.at_provider, self.at_proxy = [], []
        self.file_host = "127.0.0.1"

    async def start(self, tls=None):
        self.scheme = "https" if tls else "http"
        self.port = await self._listen(self._provide, tls)
        self.origin = f"{self.scheme}://127.0.0.1:{self.port}"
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
async def network():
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
    """Puts the file on `localhost`, which the guard takes for a public host."""

    async def resolve(host):
        return ["127.0.0.1"]

    monkeypatch.setattr(guard, "resolve", resolve)
    monkeypatch.setattr(guard, "is_public", lambda address: True)
    network.file_host = "localhost"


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
    await network.start(certificate("127.0.0.1"))
    monkeypatch.setenv("HTTPS_PROXY", network.proxy)

    await fox_from(network, tmp_path)

    assert network.proxied == [f"CONNECT 127.0.0.1:{network.port}"] * 3
    assert KEY not in "".join(network.at_proxy)


@pytest.mark.parametrize("no_proxy", ["", "localhost", "*"])
async def test_a_guarded_host_keeps_its_name_for_the_proxy_and_for_tls(
    network, certificate, public_name, monkeypatch, tmp_path, no_proxy
):
    await network.start(certificate("127.0.0.1", "localhost"))
    monkeypatch.setenv("ALL_PROXY", network.proxy)
    monkeypatch.setenv("NO_PROXY", no_proxy)

    await fox_from(network, tmp_path)

    api, files = f"CONNECT 127.0.0.1:{network.port}", f"CONNECT localhost:{network.port}"
    assert network.proxied == {"": [api, api, files], "localhost": [api, api], "*": []}[no_proxy]


async def test_the_guard_refuses_a_private_host_before_the_proxy_hears_of_it(network, monkeypatch, tmp_path):
    await network.start()
    network.file_host = "localhost"
    monkeypatch.setenv("HTTP_PROXY", network.proxy)

    with pytest.raises(MediaError, match="is a private address"):
        await served(network.origin).image("fox", output_dir=tmp_path)

    assert (len(network.proxied), len(network.at_provider)) == (2, 2)


async def test_a_malformed_proxy_is_named_and_nothing_is_charged(network, monkeypatch):
    await network.start()
    monkeypatch.setenv("HTTP_PROXY", "ftp://me:hunter2@127.0.0.1")

    with pytest.raises(MediaError, match="proxy variables") as failure:
        await served(network.origin).image("fox")

    assert (failure.value.may_be_charged, network.at_provider) == (False, [])
    assert "hunter2" not in failure.value.message


@pytest.mark.parametrize("route", ["", " through the proxy"])
async def test_a_failed_connection_says_where_to(monkeypatch, route):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{not_listening.getsockname()[1]}"
        monkeypatch.setenv("HTTP_PROXY", place if route else "")
        with pytest.raises(MediaError, match=f"cannot connect to {place}{route}: ") as failure:
            await served(f"http://{place}").image("fox")

    assert (failure.value.transient, failure.value.may_be_charged) == (True, False)


async def test_a_certificate_for_another_name_stops_the_start_before_it_is_sent(network, certificate):
    await network.start(certificate("other.test"))

    with pytest.raises(MediaError, match="certificate") as failure:
        await served(network.origin).image("fox")

    assert (failure.value.code, failure.value.may_be_charged, network.at_provider) == ("transport", False, [])
