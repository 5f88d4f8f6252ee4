"""A tool may answer with the id of a job, unless it knew by then that the job had ended."""

import aiohttp
import pytest
from fake.provider_kit import provider

from mediaconform.conformance.judge.harms import harms_in
from mediaconform.conformance.trials.subject import Outcome, Terms
from mediaconform.conformance.trials.trial import findings_in


def harms_of_an_answer(fake, id, **more):
    """It has saved nothing, though it does when all goes well."""
    outcome = Outcome(succeeded=True, output={"the answer": id.encode()}, may_be_unfinished=True, **more)
    return list(harms_in(findings_in(fake.simulator.visits, Terms(files=1), outcome)))


async def test_news_on_a_socket_that_is_for_all_jobs_may_not_have_been_read():
    async with (
        provider("comfyui") as (fake, http),
        aiohttp.ClientSession() as session,
        session.ws_connect(fake.origins["server"] + "/ws") as socket,
    ):
        started = await http.post("/prompt", json={"prompt": {"9": {"class_type": "SaveImage"}}})
        while not any(visit.told_end for visit in fake.simulator.visits):
            await socket.receive(timeout=30)

    assert harms_of_an_answer(fake, started.json()["prompt_id"]) == []


@pytest.mark.parametrize(("answered_after", "harms"), [(1, []), (2, []), (3, ["false-success"])])
async def test_the_end_of_a_stream_counts_only_before_the_answer(answered_after, harms):
    async with provider("fal") as (fake, http):
        job = (await http.post("/acme/painter", json={})).json()
        await http.get(job["status_url"] + "/stream")

    assert [visit.is_pushed for visit in fake.simulator.visits] == [False, False, True]
    assert harms_of_an_answer(fake, job["request_id"], answered_after=answered_after) == harms
