"""The fake server, seen from a raw socket."""

import gzip
import io
import json
import signal
import socket
import subprocess

import httpx
import pytest
from harness_kit import CLI
from PIL import Image

from mediaconform.fake_server import FakeServer, ThreadedFakeServer, content
from mediaconform.fake_server.clocks import VirtualClock

GET = b"GET /a HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n"


@pytest.fixture
def fake():
    with ThreadedFakeServer() as server:
        yield server


@pytest.fixture(scope="module")
def client():
    with httpx.Client(trust_env=False, timeout=60) as opened:
        yield opened


def talk(fake, request):
    with socket.create_connection(
        ("127.0.0.1", httpx.URL(fake.origins["server"]).port), timeout=60
    ) as connection:
        connection.sendall(request)
        return b"".join(iter(lambda: connection.recv(65536), b""))


def test_the_script_answers_in_order_on_any_origin_and_its_last_reply_repeats(fake, client):
    fake.load({"script": [{"status": 201, "body": {"next": "{cdn}/x"}}, {"rawBody": "é"}]})

    replies = [client.get(fake.origins[name]) for name in ("server", "cdn", "stranger")]

    assert (replies[0].status_code, replies[0].json()) == (201, {"next": fake.origins["cdn"] + "/x"})
    assert [reply.text for reply in replies[1:]] == ["é", "é"]
    assert [exchange.origin for exchange in fake.journal] == ["server", "cdn", "stranger"]


def test_the_journal_has_the_request_as_it_was_sent(fake):
    talk(
        fake,
        b"PUT /a/../%2f?x=%41 HTTP/1.1\r\nHost: x\r\nx-KEY: v\r\nContent-Length: 2\r\nConnection: close\r\n\r\n\xff\0",
    )

    [exchange] = fake.journal
    assert (exchange.method, exchange.target, exchange.body) == ("PUT", "/a/../%2f?x=%41", b"\xff\0")
    assert ("x-KEY", "v") in exchange.headers


def test_an_offer_to_upgrade_to_http2_as_java_makes_it_is_declined_and_the_body_is_read(fake):
    fake.load({"script": [{"rawBody": "ok"}]})
    head = b"POST /a HTTP/1.1\r\nHost: x\r\nConnection: Upgrade, close\r\nUpgrade: h2c\r\nContent-Length: 2"

    assert talk(fake, head + b"\r\n\r\n{}").endswith(b"\r\n\r\nok")
    assert [exchange.body for exchange in fake.journal] == [b"{}"]


@pytest.mark.parametrize(
    "request_bytes",
    [
        b"post /a HTTP/1.1\r\nHost: x\r\n\r\n",
        b"GET /a b HTTP/1.1\r\nHost: x\r\n\r\n",
        b"GET /a HTTP/1.1\r\nHost: x\r\nContent-Type: a/b\r\nContent-Type: c/d\r\n\r\n",
    ],
)
def test_a_malformed_request_is_journalled_with_its_bytes(fake, request_bytes):
    assert b" 400 " in talk(fake, request_bytes)

    [exchange] = fake.journal
    assert exchange.malformed
    assert exchange.body == request_bytes


def test_a_close_is_clean_and_a_reset_is_not(fake):
    fake.load({"script": [{"fault": "close"}]})
    assert talk(fake, GET) == b""

    fake.load({"script": [{"fault": "reset"}]})
    with pytest.raises(ConnectionResetError):
        talk(fake, GET)


def test_a_short_body_promises_its_whole_length(fake):
    fake.load({"script": [{"rawBody": "0123456789", "fault": "close", "afterBytes": 4}]})

    reply = talk(fake, GET)

    assert b"Content-Length: 10\r\n" in reply
    assert reply.endswith(b"\r\n\r\n0123")


def test_a_librarys_one_resend_meets_the_same_fault_and_uses_up_no_reply(fake):
    fake.load({"script": [{"fault": "close"}, {"rawBody": "ok"}]}, VirtualClock())

    replies = [talk(fake, GET)[-2:] for _ in range(3)]

    assert replies == [b"", b"", b"ok"]
    assert [exchange.resend for exchange in fake.journal] == [False, True, False]


def test_stalls_and_drips_move_the_virtual_clock_and_the_date_follows_it(fake):
    reply = {"rawBody": "abcde", "stallMs": 60_000, "drip": {"bytes": 2, "everyMs": 5}, "framing": "chunked"}
    fake.load({"script": [reply]}, clock := VirtualClock())

    sent = talk(fake, GET)

    assert b"Date: Tue, 01 Jan 2030 00:01:00 GMT" in sent
    assert sent.endswith(b"2\r\nab\r\n2\r\ncd\r\n1\r\ne\r\n0\r\n\r\n")
    assert clock.now_ms() == 60_010


def test_a_route_needs_its_header_and_expires(fake, client):
    route = {
        "origin": "cdn",
        "path": "/a?sig=*",
        "requireHeaders": {"K": "v"},
        "expiresAtMs": 10,
        "replies": [{}],
    }
    fake.load({"routes": [route]}, clock := VirtualClock())

    def status(path="/a?sig=1", **headers):
        return client.get(fake.origins["cdn"] + path, headers=headers).status_code

    clock.advance(9)
    assert (status(K="v"), status(), status("/b", K="v")) == (200, 403, 404)
    clock.advance(1)
    assert status(K="v") == 403


async def test_an_origin_that_is_down_refuses_and_ports_are_not_reused():
    ports = []
    for _ in range(300):
        async with FakeServer(["server"], down=["server"]) as server:
            ports.append(httpx.URL(server.origins["server"]).port)
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.1", ports[-1]))

    assert len(set(ports)) == 300


def test_content_describes_bytes():
    big = {"repeat": "abcd", "times": content.PIECE + 1}

    assert (
        content.whole(["é", {"hex": "00 ff"}, {"pad": {"base64": "YQ=="}, "toLength": 3}])
        == b"\xc3\xa9\0\xffa\0\0"
    )
    assert gzip.decompress(content.whole({"gzip": big})) == b"abcd" * (content.PIECE + 1)
    assert content.whole({"base64": content.whole({"toBase64": big}).decode()}) == content.whole(big)
    assert Image.open(io.BytesIO(content.whole({"png": [300, 400, 7]}))).tobytes() == b"\7" * 120_000


def test_serve_is_driven_over_its_control_port(tmp_path, client):
    (tmp_path / "script.json").write_text('{"script": [{"body": {"id": 1}}]}')
    server = subprocess.Popen(
        [*CLI, "serve", "script.json", "--virtual-time"], cwd=tmp_path, stdout=subprocess.PIPE
    )
    try:
        urls = json.loads(server.stdout.readline())
        assert client.post(urls["server"] + "/jobs", content=b"hi").json() == {"id": 1}

        assert client.put(urls["control"] + "/script", json={"scrip": []}).status_code == 400
        client.put(urls["control"] + "/script", json={"script": [{"status": 402}]})
        client.post(urls["control"] + "/advance?ms=250")
        assert client.post(urls["cdn"] + "/again", content=b"hi").status_code == 402

        [entry] = client.get(urls["control"] + "/journal").json()
        assert (entry["origin"], entry["path"], entry["body"], entry["atMs"]) == ("cdn", "/again", "hi", 250)
    finally:
        server.send_signal(signal.SIGINT)
        server.communicate(timeout=60)
    assert server.returncode == 0
