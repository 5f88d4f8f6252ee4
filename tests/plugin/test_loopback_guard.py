"""A client that was made before `simulate` cannot spend its real key."""

import socket

import httpx
import pytest
import uvloop

from mediaconform.conformance.own_tests.loopback import NotSimulated, allow_only_loopback


def test_another_host_is_refused_before_its_name_is_looked_up(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **options: pytest.fail("it was looked up"))
    allow_only_loopback(monkeypatch, [])

    with pytest.raises(NotSimulated, match=r"reach api\.invalid"):
        httpx.get("https://api.invalid/")


def test_it_is_refused_on_uvloop_too(monkeypatch):
    monkeypatch.setattr(uvloop.Loop, "getaddrinfo", lambda *args, **options: pytest.fail("it was looked up"))
    allow_only_loopback(monkeypatch, [])

    with pytest.raises(NotSimulated):
        uvloop.run(httpx.AsyncClient().get("https://api.invalid/"))


def test_a_proxy_on_loopback_is_no_way_out(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        made_too_soon = httpx.Client(timeout=1)
        allow_only_loopback(monkeypatch, ["database.invalid"])

        with pytest.raises(NotSimulated, match="the proxy"):
            made_too_soon.get("https://api.invalid/")
