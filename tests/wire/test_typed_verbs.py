"""The typed verbs, the blocking calls and the timeout option, on a real socket."""

import json

import pytest
from layer_kit import FOX, served

from mediaconform.fake_server import ThreadedFakeServer
from mediaconform.reference import Host, MediaError, create_media, load_style

RECORDING = b"#!AMR\n\x3c"


@pytest.fixture
def fake():
    with ThreadedFakeServer() as server:
        yield server


def bundled(name, fake):
    style = load_style(name) | {"baseUrl": fake.origins["server"]}
    return create_media(style, Host(env=dict.fromkeys(style["auth"]["env"], "not-a-real-key")))


async def test_a_typed_verb_takes_a_model(fake):
    fake.load({"script": [{"body": {"data": [{"b64_json": {"$base64": {"png": [2, 2]}}}]}}]})

    await bundled("openai", fake).image("a fox", model="another")

    assert json.loads(fake.journal[0].body)["model"] == "another"


async def test_a_model_is_refused_where_the_style_has_none(fake):
    with pytest.raises(MediaError, match='"model" not supported'):
        await served(fake.origins["server"]).image("a fox", model="another")


async def test_inputs_may_be_paths_and_bytes(fake, tmp_path):
    fake.load({"script": [{"body": {"voice_id": "v1"}}]})
    (tmp_path / "memo").write_bytes(RECORDING + b"1")

    await bundled("elevenlabs", fake).clone_voice("me", (tmp_path / "memo", RECORDING + b"2"))

    assert RECORDING + b"1" in fake.journal[0].body
    assert RECORDING + b"2" in fake.journal[0].body


def test_a_job_that_timed_out_is_resumed_without_an_event_loop(fake, tmp_path):
    media = served(fake.origins["server"], output_dir=tmp_path)
    handle = {"handleVersion": 1, "verb": "image", "jobId": "j1", "origin": fake.origins["server"]}
    fake.load({"script": [{"body": {"state": "busy"}}]})
    with pytest.raises(MediaError, match="job j1 timed out after 30ms") as caught:
        media.resume_blocking(handle, timeout_ms=30)

    # By path, since a poll that was on its way at the timeout may still arrive.
    file = {"path": "/fox", "replies": [{"bytes": {"png": [2, 2]}}]}
    fake.load({"script": [{"body": {"state": "ok", "url": "{server}/fox"}}], "routes": [file]})
    media.resume_blocking(caught.value.handle)

    assert [file.read_bytes() for file in tmp_path.iterdir()] == [FOX]
