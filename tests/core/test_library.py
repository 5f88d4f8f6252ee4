"""The reference as a Python library. Its behaviour on the wire is pinned by the cases."""

import asyncio
import json

import httpx
import pytest

from mediaconform.reference import Host, MediaError, create_media
from mediaconform.reference.core.verbs import VERBS


def entry(verb):
    args = {argument.name: argument.name for argument in VERBS[verb].arguments}
    return {"mode": "sync", "kind": "text", "start": {"path": f"/{verb}"}, "args": args, "resultPath": "echo"}


STYLE = {"baseUrl": "http://127.0.0.1:1", "verbs": {verb: entry(verb) for verb in VERBS}}
ECHO = Host(
    transport=lambda: httpx.MockTransport(
        lambda request: httpx.Response(200, json={"echo": request.content.decode()})
    )
)


@pytest.mark.parametrize(
    ("call", "body"),
    [
        (
            lambda media: media.image("p", width=1, height=2, aspect_ratio="1:2", seed=0),
            {"prompt": "p", "width": 1, "height": 2, "aspectRatio": "1:2", "seed": 0},
        ),
        (
            lambda media: media.video("p", image="i", seconds=5, aspect_ratio="1:2"),
            {"prompt": "p", "image": "i", "seconds": 5, "aspectRatio": "1:2"},
        ),
        (lambda media: media.speech("t", voice="v"), {"text": "t", "voice": "v"}),
        (lambda media: media.transcribe("a"), {"audio": "a"}),
        (lambda media: media.clone_voice("n", ["s"]), {"name": "n", "samples": ["s"]}),
        (lambda media: media.talking("i", "a"), {"image": "i", "audio": "a"}),
        (lambda media: media.image("p", provider_options={"steps": 4}), {"prompt": "p", "steps": 4}),
    ],
)
async def test_each_typed_verb_sends_its_arguments(call, body):
    result = await call(create_media(STYLE, ECHO))

    assert json.loads(result["text"]) == body


def test_a_style_file_and_a_blocking_call(tmp_path):
    (tmp_path / "my style.json").write_text(json.dumps(STYLE), encoding="utf-8-sig")

    result = create_media(tmp_path / "my style.json", ECHO).generate_blocking("speech", {"text": "hi"})

    assert json.loads(result["text"]) == {"text": "hi"}


def test_a_bundled_style_loads_by_name():
    assert [tool.name for tool in create_media("a2e").tools()] == [
        "generate_image",
        "generate_video",
        "generate_speech",
    ]


def test_a_missing_style_file_is_named(tmp_path):
    with pytest.raises(MediaError, match=r"nope\.json.*cannot read it") as refusal:
        create_media(tmp_path / "nope.json")

    assert refusal.value.code == "invalid_style"


async def test_concurrent_calls_on_one_engine_do_not_mix():
    media = create_media(STYLE, ECHO)

    results = await asyncio.gather(*(media.image(str(number)) for number in range(50)))

    assert [json.loads(result["text"])["prompt"] for result in results] == list(map(str, range(50)))
