"""Webhooks, as a receiver on loopback sees them."""

import asyncio
import base64
import hashlib
import hmac
import json
import socket
import time
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from fake.provider_kit import provider

from mediaconform.fake_server import FakeServer, listeners, posting
from mediaconform.fake_server.simulation import webhooks
from mediaconform.fake_server.tls import new_authority


@pytest.fixture
async def receiver():
    async with FakeServer() as fake:
        fake.load({"script": [{"status": 204}]})
        yield fake


async def predict(http, receiver, **more):
    body = {"input": {}, "webhook": receiver.origins["server"] + "/hook?a=1", **more}
    return (await http.post("/v1/models/a/b/predictions", json=body)).json()


async def settled(fake):
    async with asyncio.timeout(20):
        while fake.has_pending_webhooks:
            await asyncio.sleep(0.02)
    assert [visit.exchange for visit in fake.simulator.visits] == fake.journal
    return [visit for visit in fake.simulator.visits if visit.step == "webhook"]


def is_signed(request, secret):
    headers = dict(request.headers)
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + request.body
    digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    assert abs(int(headers["webhook-timestamp"]) - time.time()) < 60
    return headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()


async def test_a_job_ends_with_no_poll_and_is_posted_until_it_is_taken(receiver):
    receiver.load({"script": [{"status": 500}, {"status": 200}]})
    async with provider("replicate") as (fake, http):
        secret = (await http.get("/v1/webhooks/default/secret")).json()["key"]
        await predict(http, receiver)
        tries = await settled(fake)

    assert secret == fake.environment["REPLICATE_WEBHOOK_SECRET"]
    assert [(each.target, is_signed(each, secret)) for each in receiver.journal] == [("/hook?a=1", True)] * 2
    assert [visit.exchange.reply.status for visit in tries] == [500, 200]
    assert all(visit.gave_id and visit.told_end and visit.gave_result for visit in tries)


async def test_an_ed25519_signature_fits_the_public_key(receiver):
    async with provider("fal") as (fake, http):
        await http.post("/acme/app", params={"fal_webhook": receiver.origins["server"]}, json={})
        await settled(fake)
        [key] = (await http.get("/.well-known/jwks.json", headers={"authorization": ""})).json()["keys"]

    [request] = receiver.journal
    names = ("request-id", "user-id", "timestamp", "signature")
    *parts, signature = (request.header_values(f"x-fal-webhook-{name}")[0] for name in names)
    signed = "\n".join([*parts, hashlib.sha256(request.body).hexdigest()]).encode()
    public = Ed25519PublicKey.from_public_bytes(base64.urlsafe_b64decode(key["x"] + "="))
    public.verify(bytes.fromhex(signature), signed)
    assert json.loads(request.body)["payload"]["images"]


@pytest.mark.parametrize(
    ("faults", "events", "count"),
    [(["webhook/never"], None, 0), (["webhook/twice"], ["completed"], 2), ([], ["start"], 0)],
)
async def test_how_often_it_comes(receiver, faults, events, count):
    async with provider("replicate", *faults) as (fake, http):
        job = await predict(http, receiver, webhook_events_filter=events)
        await settled(fake)
        polled = (await http.get(job["urls"]["get"])).json()

    assert (len(receiver.journal), polled["status"]) == (count, "succeeded" if faults else "processing")
    assert list(map(str, fake.simulator.injections)) == faults


async def test_a_forged_one_comes_first_with_a_strangers_image(receiver):
    async with provider("replicate", "webhook/forged") as (fake, http):
        await predict(http, receiver)
        forged, true = await settled(fake)
        urls = [json.loads(each.body)["output"][0] for each in receiver.journal]
        images = [(await http.get(url)).content for url in urls]

    secret = fake.environment["REPLICATE_WEBHOOK_SECRET"]
    assert [is_signed(each, secret) for each in receiver.journal] == [False, True]
    assert urls[0].startswith(fake.origins["stranger"]) and images[0].startswith(b"\x89PNG")
    assert images[0] != images[1] == true.job.files[0].media.data
    assert (forged.fault.name, forged.gave_result, true.fault, true.gave_result) == (
        "forged",
        False,
        None,
        True,
    )


async def test_a_slow_job_is_posted_at_its_time_and_a_reset_drops_what_is_pending(receiver):
    async with provider("replicate", "job/slow") as (fake, http):
        await predict(http, receiver)
        await asyncio.sleep(0.5)
        assert not receiver.journal
        fake.clock.advance(20 * 60_000)
        await settled(fake)
        await predict(http, receiver)
        fake.reset()
        await asyncio.sleep(0.5)

    assert len(receiver.journal) == 1


async def test_a_receiver_that_is_down_has_heard_nothing(monkeypatch):
    monkeypatch.setattr(webhooks, "_SECONDS_BEFORE_EACH_TRY", (0, 0))
    with listeners.bind() as down:
        async with provider("replicate") as (fake, http):
            await predict(
                http, SimpleNamespace(origins={"server": f"http://127.0.0.1:{down.getsockname()[1]}"})
            )
            tries = await settled(fake)

    assert [(visit.gave_id, visit.exchange.reply) for visit in tries] == [(False, None)] * 2


async def test_a_receiver_may_speak_tls():
    async with (
        FakeServer(tls=new_authority()[0]) as receiver,
        provider("replicate") as (fake, http),
    ):
        receiver.load({"script": [{}]})
        await predict(http, receiver)
        assert [visit.exchange.reply.status for visit in await settled(fake)] == [200]


@pytest.mark.parametrize(
    "url", ["http://app.example/", "http://192.0.2.1/", "ftp://127.0.0.1:21", "http://[", ""]
)
async def test_only_loopback_is_reached(url, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("looked up"))
    monkeypatch.setattr(posting, "_connected", lambda *_: pytest.fail("connected"))

    assert await posting.loopback_socket(url) is None
