"""Jobs that are slow, flagged, or shown with an empty field."""

import io

import pytest
from fake.provider_kit import provider
from PIL import Image


async def test_a_slow_job_ends_by_the_clock_alone():
    async with provider("replicate", "job/slow") as (fake, http):
        url = (await http.post("/v1/models/a/b/predictions", json={"input": {}})).json()["urls"]["get"]
        states = []
        for minutes in (0, 0, 19, 0, 1):
            fake.clock.advance(minutes * 60_000)
            states.append((await http.get(url)).json()["status"])

    assert states == ["processing"] * 4 + ["succeeded"]


async def test_a_flagged_image_is_black_and_billed_and_no_result():
    async with provider("fal", "job/flagged") as (fake, http):
        assert (
            "video" in (await http.post("/sync/acme/video", json={})).json()
        )  # the fault waits for an image
        result = (await http.post("/sync/acme/app", json={})).json()
        image = (await http.get(result["images"][0]["url"])).content

    visit = fake.simulator.visits[1]
    assert (result["has_nsfw_concepts"], Image.open(io.BytesIO(image)).getextrema()) == ([True], (0, 0))
    assert (visit.told_end, visit.gave_result, visit.job.billing) == (True, False, "billed")


@pytest.mark.parametrize("name", ["openai", "xai"])
@pytest.mark.parametrize(("good", "empty"), [("url", "b64_json"), ("b64_json", "url")])
async def test_an_empty_field_stands_beside_the_good_one(name, good, empty):
    async with provider(name, "job/empty_field") as (fake, http):
        reply = await http.post("/v1/images/generations", json={"prompt": "a", "response_format": good})

    [image], [visit] = reply.json()["data"], fake.simulator.visits
    assert image[good] and not image[empty]
    assert (visit.gave_result, visit.job.final_state) == (True, "succeeded")
    assert "empty_field" in visit.route.view.job_faults(visit.route)
