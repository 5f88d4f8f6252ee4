"""The block, tried on mocks alone: even if it were broken, nothing here would reach a network."""

import json
import os
import socket
import subprocess
import sys
from unittest.mock import Mock

import pytest

from . import loopback
from .processes import FOLDER

OUTSIDE = ["provider.invalid", b"provider.invalid", "192.0.2.1", "2001:db8::1", "127.0.0.1.invalid", ""]


@pytest.mark.parametrize("host", OUTSIDE)
@pytest.mark.parametrize(("name", "arguments"), loopback.ADDRESSED.items())
def test_an_outside_address_never_reaches_the_socket(name, arguments, host):
    method = Mock()
    with pytest.raises(loopback.LeftLoopback):
        loopback.guarded(method, arguments)(Mock(), *[b""] * (arguments - 1), (host, 443))
    method.assert_not_called()
    assert getattr(socket.socket, name).__module__ == loopback.__name__


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_a_loopback_address_does(host):
    method = Mock()
    loopback.guarded(method, 1)(Mock(), (host, 80))
    method.assert_called_once()


@pytest.mark.parametrize("host", OUTSIDE)
@pytest.mark.parametrize("event", loopback.LOOK_UPS)
def test_the_announcement_of_a_look_up_is_refused(event, host):
    with pytest.raises(loopback.LeftLoopback):
        sys.audit(event, host)


def test_no_proxy_is_left():
    probe = "import os, sdks; assert 'https_proxy' not in os.environ"
    env = os.environ | {"https_proxy": "unused"}
    subprocess.run([sys.executable, "-c", probe], env=env, cwd=FOLDER.parent, check=True)


def in_node_on_mocks(call):
    program = f"""
        import dgram from "node:dgram"; import dns from "node:dns";
        import net from "node:net"; import tls from "node:tls";
        const reached = () => {{ console.log("reached"); process.exit(0); }};
        net.Socket.prototype.connect = dns.lookup = dns.promises.lookup = reached;
        dns.Resolver.prototype.resolve4 = dgram.Socket.prototype.send = reached;
        await import({json.dumps((FOLDER / "loopback.js").as_uri())});
        await {call};"""
    ended = subprocess.run(["node", "--input-type=module", "-e", program], capture_output=True, text=True)
    return ended.returncode, ended.stdout.strip()


@pytest.mark.parametrize(
    "call",
    [
        'fetch("https://provider.invalid/")',
        'net.connect(80, "192.0.2.1")',
        'new net.Socket().connect(80, "127.0.0.1.invalid")',
        'tls.connect({host: "provider.invalid", port: 443})',
        'dns.lookup("provider.invalid")',
        'dns.promises.lookup("provider.invalid")',
        'new dns.Resolver().resolve4("provider.invalid")',
        'dgram.createSocket("udp4").send("", 53, "192.0.2.1")',
    ],
)
def test_node_ends_before_it_leaves_loopback(call):
    assert in_node_on_mocks(call) == (3, "")


def test_node_may_connect_to_loopback():
    assert in_node_on_mocks('fetch("http://127.0.0.1:8123/")') == (0, "reached")
