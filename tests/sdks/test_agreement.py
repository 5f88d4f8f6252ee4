"""An SDK and the reference do the same job on the same script."""

import asyncio

import fal_client
import pytest
from google import genai

from .fal_origin import pointed_at
from .providers import SCENARIOS, fal, replicate, runway
from .scenario import engine, route
from .traffic import KEY, meanings


@pytest.mark.parametrize("scenario", SCENARIOS, ids=str)
def test_both_send_the_same_requests_and_get_the_same_bytes(scenario, fake_server):
    assert scenario.by_sdk(fake_server) == scenario.output
    theirs = meanings(fake_server.journal)
    for request in theirs:
        scenario.tidy(request)

    assert scenario.by_reference(fake_server) == scenario.output

    assert meanings(fake_server.journal) == theirs
    assert any(KEY in value for value in theirs[0].headers.values())


def test_veo_still_needs_the_older_google_sdk(fake_server):
    client = genai.Client(api_key=KEY, http_options={"base_url": fake_server.origins["server"]})
    with pytest.raises(ValueError, match="only supported"):
        client.models.generate_videos(model="veo", source={"prompt": "a fox"})
    assert fake_server.journal == []


def cancel_with_fal(origins):
    with pointed_at(origins["server"]):
        fal_client.SyncClient(key=KEY).cancel("acme/app", "r1")


CANCELS = {
    "replicate": (
        "p1",
        replicate.prediction("processing"),
        lambda o: replicate.client(o).predictions.cancel("p1"),
    ),
    "runway": ("t1", runway.task("RUNNING"), lambda origins: runway.client(origins).tasks.delete("t1")),
    "fal": ("r1", fal.QUEUED, cancel_with_fal),
}


@pytest.mark.parametrize("verb", ["image", "video"])
@pytest.mark.parametrize("style", CANCELS)
def test_both_cancel_with_the_same_request(style, verb, fake_server):
    job_id, running, cancel_with_sdk = CANCELS[style]
    playbook = {"routes": [route(method, "/*", running) for method in ("GET", "POST", "PUT", "DELETE")]}
    server = fake_server.origins["server"]
    handle = {"handleVersion": 1, "verb": verb, "jobId": job_id, "origin": server}
    if style == "fal":
        job = server + fal.JOB
        handle["captures"] = {"statusUrl": job + "/status", "cancelUrl": job + "/cancel"}
    fake_server.load(playbook)
    cancel_with_sdk(fake_server.origins)
    theirs = meanings(fake_server.journal)

    fake_server.load(playbook)
    asyncio.run(engine(style, fake_server.origins).cancel_job(handle))

    first_a_poll, *ours = meanings(fake_server.journal)
    assert (first_a_poll.method, ours) == ("GET", theirs)
