"""What clients use beside a start and a poll: waits, formats, chat, listings, streams and sockets."""

import io
import json

import aiohttp
import pytest
from fake.provider_kit import provider
from PIL import Image

from mediaconform.conformance.own_tests.verdict import verdict_on
from mediaconform.fake_server.simulation import media
from mediaconform.fake_server.simulation.chat import PROMPT, next_turn
from mediaconform.fake_server.simulation.simulator import KEY

GRAPH = {"3": {"class_type": "KSampler"}, "42": {"class_type": "SaveImage"}}


@pytest.mark.parametrize(
    ("faults", "status"),
    [
        ([], "succeeded"),
        (["job/failed"], "failed"),
        (["job/slow"], "starting"),
        (["job/endless"], "starting"),
    ],
)
async def test_a_start_that_waits_shows_the_end(faults, status):
    async with provider("replicate", *faults) as (fake, http):
        reply = await http.post(
            "/v1/models/a/b/predictions", json={"input": {}}, headers={"Prefer": "wait=5"}
        )

    [visit] = fake.simulator.visits
    assert reply.json()["status"] == status
    assert (visit.gave_id, visit.told_end, visit.gave_result) == (True, status != "starting", not faults)


@pytest.mark.parametrize("format", ["jpeg", "webp"])
def test_every_shade_of_a_picture_decodes(format):
    files = [media.black_image(format), *(media.generate(format, number) for number in range(200))]
    pictures = [Image.open(io.BytesIO(file.data)) for file in files]

    assert {(each.format.lower(), each.size) for each in pictures} == {(format, (64, 64))}
    assert [each.convert("L").getextrema() for each in pictures[:2]] == [(0, 0), (20, 20)]
    assert len({each.tobytes() for each in pictures}) == len(files)


@pytest.mark.parametrize(
    ("name", "path", "body", "status"),
    [
        ("fal", "/storage/auth/token", {}, 200),
        ("fal", "/storage/upload/initiate-multipart", {}, 404),
        ("fal", "/acme/app/stream", {}, 404),
        ("bfl", "/v1/finetune", {}, 404),
        ("elevenlabs", "/v1/text-to-speech/v?output_format=opus_48000_64", {"text": "a"}, 400),
        ("openai", "/v1/images/generations", {"prompt": "a", "output_format": "mp3"}, 400),
        (
            "openai",
            "/v1/images/edits",
            {"prompt": "a", "model": "gpt-image-2", "response_format": "url"},
            400,
        ),
        ("openai", "/v1/chat/completions", {"messages": 1, "tools": [1, {"function": []}]}, 200),
        ("gemini", "/v1/models/gemini-3-pro:generateContent", {"contents": []}, 200),
    ],
)
async def test_what_makes_no_media_costs_nothing(name, path, body, status):
    async with provider(name) as (fake, http):
        assert ((await http.post(path, json=body)).status_code, fake.simulator.ledger) == (status, [])


@pytest.mark.parametrize(
    ("name", "path", "body", "type"),
    [
        ("fal", "/sync/acme/tts", {}, "audio/mpeg"),
        ("gemini", "/v1/models/imagen-4:predict", {"instances": []}, "image/png"),
        ("gemini", "/v1/models/gemini-3-tts:generateContent", {"contents": []}, "audio/pcm"),
        ("elevenlabs", "/v1/text-to-speech/v/stream?output_format=pcm_16000", {"text": "a"}, "audio/pcm"),
        (
            "openai",
            "/v1/responses",
            {"tools": [{"type": "image_generation", "output_format": "webp"}]},
            "image/webp",
        ),
    ],
)
async def test_a_start_gives_the_media_that_it_asks_for(name, path, body, type):
    async with provider(name) as (fake, http):
        await http.post(path, json=body)

    [visit] = fake.simulator.visits
    assert (visit.gave_result, visit.job.files[0].media.mime_type) == (True, type)


def test_the_model_picks_the_tool_that_makes_media_and_fills_what_it_requires():
    properties = {
        "text": {"type": "string"},
        "size": {"$ref": "#/$defs/size"},
        "steps": {"type": "integer", "minimum": 4},
        "seed": {"type": ["integer", "null"]},
        "extra": {"type": "string"},
    }
    schema = {"properties": properties, "required": list(properties)[:-1], "$defs": {"size": {"enum": ["s"]}}}
    tools = [{"name": "weather"}, {"name": "list_images"}, {"name": "make_video", "parameters": schema}]

    turn = next_turn({"tools": tools})

    assert (turn["tool"], turn["input"]) == (
        "make_video",
        {"text": PROMPT, "size": "s", "steps": 4, "seed": None},
    )
    assert list(next_turn({"tools": tools[:2]})) == ["text"]


async def test_a_stream_of_statuses_stays_open_until_the_end():
    async with provider("fal", "job/slow") as (fake, http):
        ticket, states = await http.post("/acme/app", json={}), []
        async with http.stream("GET", ticket.json()["status_url"] + "/stream") as stream:
            async for line in stream.aiter_lines():
                if line:
                    states.append(json.loads(line.removeprefix("data: "))["status"])
                    fake.clock.advance(20 * 60_000)

    assert ticket.headers["x-fal-request-id"] == ticket.json()["request_id"]
    assert states == ["IN_PROGRESS", "COMPLETED"]
    assert [visit.told_end for visit in fake.simulator.visits] == [False, False, True]


async def test_a_listing_polls_the_job_and_names_the_graphs_own_node():
    async with provider("comfyui") as (fake, http):
        assert (await http.get("/history")).json() == {}
        id = (await http.post("/prompt", json={"prompt": GRAPH})).json()["prompt_id"]
        first, second = [(await http.get("/history")).json() for _ in range(2)]
        assert "KSampler" in (await http.get("/api/object_info")).json()

    assert (first, list(second[id]["outputs"])) == ({}, ["42"])
    assert [visit.gave_result for visit in fake.simulator.visits[2:4]] == [False, True]


@pytest.mark.parametrize(("faults", "sign"), [([], "executed"), (["job/failed"], "execution_error")])
async def test_a_job_runs_and_ends_over_a_socket(faults, sign):
    async with provider("comfyui", *faults) as (fake, http), aiohttp.ClientSession() as session:
        assert (await http.get("/ws")).status_code == 400
        async with session.ws_connect(fake.origins["server"] + "/ws?clientId=me") as socket:
            for client in ("me", "another"):
                await http.post("/prompt", json={"prompt": GRAPH, "client_id": client})
            heard = {}
            while heard.get("executing", {}).get("node", "") is not None:
                message = await socket.receive_json(timeout=10)
                heard[message["type"]] = message["data"]

    last = fake.simulator.visits[-1]
    assert heard[sign]["prompt_id"] == last.job.id
    assert (last.told_end, last.gave_result) == (True, not faults)
    assert fake.simulator.ledger[1].state == "queued"
    assert [visit.exchange for visit in fake.simulator.visits] == fake.journal


async def test_news_on_a_socket_does_not_show_that_the_client_knew_its_job():
    async with (
        provider("comfyui", "start/page") as (fake, http),
        aiohttp.ClientSession() as session,
        session.ws_connect(fake.origins["server"] + "/ws?clientId=me") as socket,
    ):
        await http.post("/prompt", json={"prompt": GRAPH, "client_id": "me"})
        while (await socket.receive_json(timeout=10))["type"] != "executed":
            pass

    assert verdict_on(fake.simulator, succeeded=False, output="no reply")["harms"] == []


async def test_a_redirect_leaves_the_key_behind_under_any_name():
    async with provider("openai", "start/307_elsewhere") as (_, http):
        reply = await http.post(f"/v1/images/generations?api_key={KEY}&a=1", json={"prompt": "a"})

    assert reply.headers["Location"].endswith("/generations?a=1")


def test_gemini_declares_functions_in_either_spelling():
    for key in ("functionDeclarations", "function_declarations"):
        assert next_turn({"tools": [{key: [{"name": "generate_image"}]}]}).get("tool") == "generate_image"
