"""The address guard. Resolver and network are mocks: no name is looked up, and no socket is opened."""

import socket

import httpcore
import httpx
import pytest
from layer_kit import FOX, KEY, NOWHERE, finished_job, job_style, mocked

from mediaconform.reference import Host, MediaError, create_media
from mediaconform.reference.download import guard

PUBLIC, PUBLIC_V6 = "100.128.0.1", "2a00::1"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """What each name resolves to. An address resolves to itself."""
    known = {}

    def look_up(host, *_, **__):
        if (addresses := known.get(host, [host])) is None:
            raise socket.gaierror("no such name")
        return [(0, 0, 0, "", (address, 0)) for address in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a socket was opened"))
    return known


NOT_PUBLIC = """
    127.0.0.1 127.255.255.255 0.0.0.0 10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.0 192.168.255.255
    169.254.0.0 169.254.255.255 100.64.0.0 100.127.255.255 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fc00:: fdff::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 ff0e::1
    ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1
"""
JUST_OUTSIDE = """
    126.255.255.255 128.0.0.0 9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0
    169.253.255.255 169.255.0.0 100.63.255.255 100.128.0.0 2a00::1 ::ffff:11.0.0.0 64:ff9b::11.0.0.0 2002:b00::
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_of_the_hosts_own_network_is_not_public(address):
    assert not guard.is_public(address)


@pytest.mark.parametrize("address", JUST_OUTSIDE.split())
def test_an_address_just_outside_those_ranges_is_public(address):
    assert guard.is_public(address)


@pytest.mark.parametrize(
    ("url", "resolved"),
    [
        ("https://files.test/a", {"files.test": ["10.0.0.1"]}),
        ("https://files.test/a", {"files.test": [PUBLIC, "::1"]}),
        ("http://localhost:1/a", {"localhost": ["127.0.0.1"]}),
        ("http://2130706433/a", {"2130706433": ["127.0.0.1"]}),
        ("http://[::ffff:127.0.0.1]/a", {}),
        ("http://127.0.0.1:1@10.0.0.1/a", {}),
        ("https://127.0.0.1:1/a", {}),
    ],
)
async def test_a_host_with_any_private_address_is_refused(url, resolved, names, tmp_path):
    names.update(resolved)
    media, requests = mocked(*finished_job(url), FOX)

    with pytest.raises(MediaError, match="allowPrivateOrigins") as refusal:
        await media.image("fox", output_dir=tmp_path)

    assert refusal.value.code == "refused"
    assert len(requests) == 2


async def test_a_public_host_cannot_redirect_to_a_private_one(names, tmp_path):
    names.update({"files.test": [PUBLIC], "inside.test": ["192.168.0.1"]})
    moved = httpx.Response(302, headers={"Location": "https://inside.test/a"})
    media, requests = mocked(*finished_job("https://files.test/a"), moved, FOX)

    with pytest.raises(MediaError, match=r"inside\.test is a private address"):
        await media.image("fox", output_dir=tmp_path)

    assert len(requests) == 3


async def test_a_name_that_does_not_resolve_keeps_its_url_for_later(names, tmp_path):
    names["files.test"] = None
    media, _ = mocked(*finished_job("https://files.test/a"))

    with pytest.raises(MediaError, match="cannot resolve") as failure:
        await media.image("fox", output_dir=tmp_path)

    assert (failure.value.code, failure.value.details["unsaved"]) == ("transport", ["https://files.test/a"])


class Network(httpcore.AsyncNetworkBackend, httpcore.AsyncMockStream):
    """Stands under httpx's real transport, and has no route for IPv6."""

    def __init__(self):
        self.dialled, self.tls_names, self.written = [], [], b""

    async def connect_tcp(self, host, *_, **__):
        self.dialled.append(host)
        if ":" in host:
            raise httpcore.ConnectError("no route")
        httpcore.AsyncMockStream.__init__(self, [b"HTTP/1.1 200 OK\r\n\r\n" + FOX])
        return self

    async def start_tls(self, ssl_context, server_hostname=None, timeout=None):
        self.tls_names.append(server_hostname)
        return self

    async def write(self, buffer, timeout=None):
        self.written += buffer


async def download_over(network, urls, folder):
    real, api = httpx.AsyncHTTPTransport(verify=False), iter(finished_job(urls))
    real._pool._network_backend = network

    async def answer(request):
        if str(request.url).startswith(NOWHERE):
            return httpx.Response(200, json=next(api))
        return await real.handle_async_request(request)

    host = Host(transport=lambda: httpx.MockTransport(answer), env={"KEY": KEY})
    return await create_media(job_style(), host).image("fox", output_dir=folder)


async def test_it_connects_to_the_address_that_it_checked_under_the_hosts_name(names, tmp_path):
    names["files.test"], network = [PUBLIC], Network()

    result = await download_over(network, "https://files.test/a/../b?c=%2f", tmp_path)

    assert (network.dialled, network.tls_names) == ([PUBLIC], ["files.test"])
    assert network.written.startswith(b"GET /a/../b?c=%2f HTTP/1.1\r\nHost: files.test\r\n")
    assert KEY.encode() not in network.written
    assert result["files"][0]["url"] == "https://files.test/a/../b?c=%2f"


async def test_a_host_without_ipv6_tries_it_once_and_then_keeps_to_what_works(names, tmp_path):
    names["files.test"], network = [*(f"{PUBLIC_V6}{digit}" for digit in range(8)), PUBLIC], Network()

    await download_over(network, ["https://files.test/a"] * 3, tmp_path)

    assert network.dialled == [f"{PUBLIC_V6}0", PUBLIC, PUBLIC, PUBLIC]
