"""What the cases cannot see: real hosts, passwords in URLs, races and memory."""

import asyncio
import json
import os
import random
import tracemalloc

import pytest
from layer_kit import FOX

from mediaconform.conformance.casefile.case import BUNDLED
from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.reference import MediaError
from mediaconform.reference.assets import ImageTool, Permits
from mediaconform.reference.assets.mock import MOCK
from mediaconform.reference.binary import encode_png
from mediaconform.specs import schema
from mediaconform.specs.requirements import requirements


def test_every_rule_has_a_case():
    pinned = {rule for case in load_cases([BUNDLED / "assets"]) for rule in case.requirements}
    rules = {rule.id for rule in requirements().values() if rule.capability == "assets"}

    assert rules
    assert rules - pinned == set()


def test_an_empty_folder_name_permits_the_current_folder_and_not_the_root():
    assert Permits.for_folder("").write == ["./**"]


async def test_the_callers_arguments_are_left_as_they_were(tmp_path):
    args = {"provider": "mock", "prompt": " a fox ", "format": "jpg", "output_dir": str(tmp_path)}
    before = dict(args)

    result = await ImageTool(permits=Permits.for_folder(tmp_path)).run(args)

    assert (result["prompt"], args) == ("a fox", before)


def test_one_style_needs_no_list():
    assert [found["provider"] for found in ImageTool("xai").providers()] == ["mock", "xai"]


def test_the_mock_is_described_like_any_provider():
    schema.check("assets", MOCK.data)


@pytest.mark.parametrize(
    ("provider", "host"),
    [
        ("openai", "api.openai.com"),
        ("gemini", "generativelanguage.googleapis.com"),
        ("xai", "api.x.ai"),
        ("local", "localhost:8080"),
    ],
)
async def test_the_manifest_names_the_real_host_and_fits_its_schema(studio, provider, host):
    reply = json.loads(studio.body) | {"usage": {"cost_in_usd_ticks": 5}}
    reply["candidates"] = [{"content": {"parts": [{"inlineData": {"data": reply["data"][0]["b64_json"]}}]}}]
    studio.body = json.dumps(reply).encode()

    result = await studio.run(provider=provider)

    manifest = json.loads(next(studio.folder.glob("*.json")).read_bytes())
    schema.check("manifest", manifest)
    assert result["endpoint_host"] == manifest["endpoint_host"] == studio.requests[0].headers["Host"] == host


async def test_a_password_in_the_base_url_is_refused_and_not_shown(studio):
    studio.env["MEDIACONFORM_IMAGE_LOCAL_URL"] = "http://me:hunter2@127.0.0.1:1/"

    with pytest.raises(MediaError, match="no user name, password") as refused:
        await studio.run(provider="local", debug=True)

    assert "hunter2" not in str(refused.value)
    assert studio.requests == []


async def test_a_folder_that_becomes_a_link_during_the_request_is_not_followed(studio, tmp_path):
    def swap():
        (tmp_path / "elsewhere").mkdir()
        studio.folder.rmdir()
        studio.folder.symlink_to(tmp_path / "elsewhere")

    studio.meanwhile = swap

    with pytest.raises(MediaError) as caught:
        await studio.run()

    assert (caught.value.code, caught.value.may_be_charged) == ("path_denied", True)
    assert list((tmp_path / "elsewhere").iterdir()) == []


async def test_no_folder_is_made_on_a_detour_outside_the_permit(studio, tmp_path):
    result = await studio.run(output_dir=f"{tmp_path}/detour/../out")

    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert result["images"][0]["path"] == str(next(studio.folder.glob("*.png")))


async def test_a_cancel_while_saving_still_keeps_the_whole_reply(studio, monkeypatch):
    studio.serve(FOX, FOX, FOX)
    loop, call = asyncio.get_running_loop(), asyncio.ensure_future(studio.run(n=3))
    first_sync = iter([call.cancel])
    monkeypatch.setattr(os, "fsync", lambda _: loop.call_soon_threadsafe(next(first_sync, int)))

    with pytest.raises(asyncio.CancelledError):
        await call

    assert [file.suffix for file in studio.folder.iterdir()] == [".png"] * 3


async def test_equal_calls_at_once_share_their_files(studio):
    results = await asyncio.gather(*(studio.run() for _ in range(8)))

    assert len({result["images"][0]["path"] for result in results}) == 1
    assert sorted(file.suffix for file in studio.folder.iterdir()) == [".json", ".png"]


async def test_half_a_surrogate_pair_from_the_provider_loses_nothing(studio):
    studio.body = studio.body.replace(b'{"b64', b'{"revised_prompt": "a \\ud83e", "b64')

    await studio.run(debug=True)

    assert json.loads(next(studio.folder.glob("*.json")).read_text("utf-8"))["revised_prompt"] == "a \ud83e"


@pytest.mark.parametrize(
    "value", [{"a": float("nan")}, {"a": b"x"}, json.loads('{"a":' * 201 + "1" + "}" * 201)]
)
def test_the_static_check_finds_what_json_cannot_hold(value):
    args = {"provider": "mock", "prompt": "a fox", "output_dir": "out", "metadata": value}

    assert [finding["argument"] for finding in ImageTool().check(args)["findings"]] == ["metadata"]


@pytest.mark.parametrize("revised_prompt", ["a fox", "a 🦊"])
async def test_ten_large_images_take_at_most_three_times_their_reply(studio, revised_prompt):
    studio.serve(*[encode_png(1024, 1024, random.randbytes(3 * 1024**2))] * 10, revised_prompt=revised_prompt)

    tracemalloc.start()
    try:
        result = await studio.run(n=10, debug=True)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert (result["count"], result["revised_prompt"]) == (10, revised_prompt)
    assert peak <= 3 * len(studio.body)
