"""The simulated providers' replies pass the types of their SDKs, in strict mode where there is one."""

import base64
import json
from unittest import mock

import fal_client
import openai
import pytest
import runwayml
from elevenlabs import ElevenLabs
from google import genai
from luma_agents import Luma
from replicate.client import Client

from .fal_origin import pointed_at

STRICT = {"_strict_response_validation": True, "max_retries": 0}
DRAW = {
    "name": "draw",
    "description": "Makes an image.",
    "parameters": {"type": "object", "properties": {"prompt": {"type": "string"}}, "required": ["prompt"]},
}
ASK = [{"role": "user", "content": "Draw a fox."}]


def is_png(text):
    return base64.b64decode(text).startswith(b"\x89PNG")


@pytest.mark.parametrize("kind", [openai.OpenAI, openai.AzureOpenAI])
def test_openai_media(simulate, kind):
    provider = simulate("openai")
    own = {"azure_endpoint": provider.origins["server"]} if kind is openai.AzureOpenAI else {}
    client, sound = kind(**STRICT, **own), {"model": "m", "file": ("a.wav", b"1")}

    assert client.images.generate(model="m", prompt="a", output_format="jpeg").output_format == "jpeg"
    assert client.images.generate(model="dall-e-3", prompt="a").data[0].url
    [drawn] = client.images.generate(model="m", prompt="a", stream=True)
    [edited] = client.images.edit(model="m", prompt="a", image=("a.png", b"1"), stream=True)
    assert is_png(drawn.b64_json) and is_png(edited.b64_json)
    assert client.audio.transcriptions.create(**sound, response_format="verbose_json").duration
    assert "-->" in client.audio.transcriptions.create(**sound, response_format="srt")
    assert list(client.audio.transcriptions.create(**sound, stream=True))[-1].text
    with pytest.raises(openai.BadRequestError, match="makes no such"):
        client.audio.speech.create(model="m", voice="v", input="a", response_format="opus")
    assert list(client.models.list())
    assert len(provider.ledger) == 7


@pytest.mark.parametrize("streams", [False, True])
def test_openai_chat_calls_the_tool_once(simulate, streams):
    provider, chat = simulate("openai"), openai.OpenAI(**STRICT).chat.completions

    def say(messages):
        asked = {"model": "m", "messages": messages, "tools": [{"type": "function", "function": DRAW}]}
        if not streams:
            return chat.create(**asked).choices[0].message
        with chat.stream(**asked) as stream:
            return stream.get_final_completion().choices[0].message

    [call] = say(ASK).tool_calls
    answer = say([*ASK, {"role": "tool", "tool_call_id": call.id, "content": "fox.png"}])

    assert (call.function.name, list(json.loads(call.function.arguments))) == ("draw", ["prompt"])
    assert "fox.png" in answer.content and not answer.tool_calls and not provider.ledger


@pytest.mark.parametrize("streams", [False, True])
def test_openai_responses(simulate, streams):
    provider, responses = simulate("openai"), openai.OpenAI(**STRICT).responses

    def say(items, tool):
        if not streams:
            return responses.create(model="m", input=items, tools=[tool])
        with responses.stream(model="m", input=items, tools=[tool]) as stream:
            return stream.get_final_response()

    tool = {"type": "function", **DRAW}
    [call] = say(ASK, tool).output
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "fox.png"}
    assert "fox.png" in say([result], tool).output_text and not provider.ledger
    assert is_png(say(ASK, {"type": "image_generation"}).output[0].result) and len(provider.ledger) == 1


@pytest.mark.parametrize(
    ("fault", "end"), [(None, "SUCCEEDED"), ("failed", "FAILED"), ("cancelled", "CANCELLED")]
)
def test_runway(simulate, fault, end):
    provider, client = simulate("runway"), runwayml.RunwayML(**STRICT)
    if fault:
        provider.inject(f"job/{fault}")
    id = client.text_to_image.create(model="gen4_image", prompt_text="a", ratio="1024:1024").id

    assert [client.tasks.retrieve(id).status for _ in range(2)] == ["RUNNING", end]
    assert client.organization.retrieve().credit_balance


def test_luma(simulate):
    simulate("luma")
    client = Luma(**STRICT)

    assert client.generations.create(prompt="a").type == "image"
    assert not client.files.list().data


def test_replicate(simulate):
    provider, client = simulate("replicate"), Client()

    assert client.run("acme/app", input={})[0].read().startswith(b"\x89PNG")
    assert len(provider.journal) == 2  # no poll
    assert client.models.get("acme/app").latest_version
    assert [job.status for job in client.predictions.list()] == ["succeeded"]


def test_gemini(simulate):
    provider, client = simulate("gemini"), genai.Client()
    text, tools = {"model": "gemini-3-flash", "contents": "a"}, [{"function_declarations": [DRAW]}]

    assert client.models.generate_content(**text).text
    assert client.models.generate_content(**text, config={"tools": tools}).function_calls[0].args["prompt"]
    assert client.interactions.create(model="gemini-3-flash", input="a").output_text
    assert not provider.ledger
    [chunk] = client.models.generate_content_stream(model="gemini-nano-banana-2.1", contents="a")
    assert chunk.parts[0].inline_data.mime_type == "image/png"
    assert is_png(client.interactions.create(model="gemini-nano-banana-2.1", input="a").output_image.data)


def test_fal_uploads_cost_nothing(simulate):
    provider = simulate("fal")

    with (
        pointed_at(provider.origins["server"]),
        mock.patch("fal_client.client.CDN_URL", provider.origins["cdn"]),
    ):
        url = fal_client.SyncClient().upload(b"12345", "image/png", fallback_repository=[])

    assert url.startswith(provider.origins["cdn"]) and not provider.ledger


def test_elevenlabs(simulate):
    provider = simulate("elevenlabs")
    client = ElevenLabs(
        base_url=provider.origins["server"], api_key=provider.environment["ELEVENLABS_API_KEY"]
    )

    assert client.voices.search().voices[0].voice_id == client.voices.get_all().voices[0].voice_id
    assert client.models.list()
