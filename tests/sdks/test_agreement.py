"""An SDK and the reference do the same job on the same simulated provider."""

import asyncio
from unittest import mock

import fal_client
import pytest
from replicate.client import Client
from runwayml import RunwayML

from .fal_origin import pointed_at
from .providers import scenarios
from .scenario import engine, simulated
from .traffic import KEY, meanings

SCENARIOS = scenarios()


@pytest.fixture
def provider(simulate, style):
    with simulated(style) as source:
        provider = simulate(source)
    # fal-client reads its hosts once, as it is imported, and each test has a new port.
    with mock.patch("time.sleep"), pointed_at(provider.origins["server"]):
        yield provider


def paid_for(provider):
    [charge] = provider.ledger
    job = provider._fake.simulator.holdings.jobs[charge.id]
    return [file.media.data for file in job.files] or (job.id if "voices" in job.request.path else "un café")


@pytest.mark.parametrize(
    ("style", "scenario"), [(each.style, each) for each in SCENARIOS.values()], ids=SCENARIOS
)
def test_both_send_the_same_requests_and_get_the_same_bytes(scenario, provider):
    assert scenario.theirs() == paid_for(provider)
    theirs = meanings(provider.journal)
    for request in theirs:
        scenario.tidy(request)
    provider.reset()

    assert scenario.by_reference(provider.origins) == paid_for(provider)

    assert meanings(provider.journal) == theirs
    assert any(KEY in value for value in theirs[0].headers.values())


def replicate_job():
    client = Client()
    id = client.predictions.create(model="acme/app", input={}).id
    return id, lambda: client.predictions.cancel(id)


def runway_job():
    client = RunwayML()
    id = client.text_to_image.create(model="gen4_image", prompt_text="a fox", ratio="1024:1024").id
    return id, lambda: client.tasks.delete(id)


def fal_job():
    job = fal_client.SyncClient().submit("acme/app", {})
    return job.request_id, job.cancel


JOBS = {"replicate": replicate_job, "runway": runway_job, "fal": fal_job}


@pytest.mark.parametrize("verb", ["image", "video"])
@pytest.mark.parametrize("style", JOBS)
def test_both_cancel_with_the_same_request(style, verb, provider):
    (_, cancel_with_sdk), (job_id, _) = JOBS[style](), JOBS[style]()
    server = provider.origins["server"]
    handle = {"handleVersion": 1, "verb": verb, "jobId": job_id, "origin": server}
    if style == "fal":
        job = f"{server}/acme/app/requests/{job_id}"
        handle["captures"] = {"statusUrl": job + "/status", "cancelUrl": job + "/cancel"}

    cancel_with_sdk()
    asyncio.run(engine(style, provider.origins).cancel_job(handle))

    _, _, theirs, first_a_poll, ours = meanings(provider.journal)
    assert (first_a_poll.method, ours) == ("GET", theirs)
    assert [job.state for job in provider.ledger] == ["cancelled", "cancelled"]
