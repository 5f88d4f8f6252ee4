"""What the cases cannot see: the Python face, the bundled styles, and the engine's own text."""

import asyncio
import copy
import json
import os
import re
import tracemalloc

import httpx
import pytest
from harness_kit import ROOT

from mediaconform import styles
from mediaconform.conformance.casefile.checks import check_call, check_style
from mediaconform.conformance.casefile.loading import BUNDLED, load_cases
from mediaconform.reference import Host, MediaError, create_media, load_style
from mediaconform.reference.binary import encode_png
from mediaconform.specs.documents import DocumentError
from mediaconform.specs.requirements import requirements

PNG = encode_png(1, 1, b"\0\0\0")
WIRE_STYLES = [name for name in styles.names() if name != "a2e"]


def host_that_answers(answer):
    keys = {"OPENAI_API_KEY": "key-of-one", "ELEVENLABS_API_KEY": "key-of-two"}
    return Host(transport=lambda: httpx.MockTransport(answer), env=keys)


def streamed(*pieces):
    async def body():
        for piece in pieces:
            yield piece

    return httpx.Response(200, content=body())


def test_no_provider_is_named_in_the_engine():
    # "local" is a plain word, and names no provider.
    names = [*(name for name in styles.names() if name != "local"), "veo", "flux", "grok", "comfy"]
    named = re.compile(rf"(?<![a-z])({'|'.join(names)})(?![a-z])", re.IGNORECASE)
    files = list((ROOT / "reference").rglob("*.py"))

    assert len(files) > 40
    assert [(file.name, name) for file in files for name in named.findall(file.read_text("utf-8"))] == []


@pytest.mark.parametrize("name", WIRE_STYLES)
def test_each_verb_of_a_bundled_style_is_offered_and_says_how_it_was_checked(name):
    verbs = load_style(name)["verbs"]

    assert {tool.verb for tool in create_media(name).tools()} == set(verbs)
    assert all(entry["_checked"] for entry in verbs.values())


def test_every_wire_rule_has_a_case():
    pinned = {rule for case in load_cases([BUNDLED / "wire"]) for rule in case.requirements}

    assert {rule.id for rule in requirements().values() if rule.capability == "wire"} - pinned == set()


async def test_a_route_may_name_its_style():
    seen = []
    host = host_that_answers(lambda request: seen.append(request.url.host) or streamed(b"fLaC"))
    media = create_media(["openai", "elevenlabs"], host, routes={"speech": "elevenlabs"})

    await media.speech("hi", voice="v1")

    assert seen == ["api.elevenlabs.io"]


def test_a_route_to_a_style_that_was_not_given_is_refused():
    with pytest.raises(MediaError, match='"speech" must go to one of'):
        create_media(["openai"], routes={"speech": "elevenlabs"})


async def test_calls_at_once_share_the_callers_objects_and_change_none():
    entry = {
        "mode": "sync",
        "kind": "text",
        "params": {"audio": {"file": "upload"}, "graph": {}, "seed": {}},
        "upload": [{"path": "/files", "bytes": "{file}", "capture": {"ref": "id"}}],
        "start": {"path": "/go", "json": {"g": "{graph}", "a": "{audio}"}, "set": {"g.node.seed": "{seed}"}},
        "output": {"textPath": "sent"},
    }
    style = {"baseUrl": "http://127.0.0.1:1", "verbs": {"transcribe": entry}}
    graph, options = {"node": {"seed": -1}}, {"g": {"node": {"steps": 4}}}
    before = copy.deepcopy([style, graph, options])
    all_uploading = asyncio.Barrier(8)

    async def answer(request):
        if request.url.path == "/go":
            return httpx.Response(200, json={"sent": request.content.decode()})
        await all_uploading.wait()
        return httpx.Response(200, json={"id": request.content.decode()})

    media = create_media(style, host_that_answers(answer), provider_options=options)
    calls = [{"audio": b"fLaC%d" % seed, "graph": graph, "seed": seed} for seed in range(8)]
    results = await asyncio.gather(*(media.generate("transcribe", args) for args in calls))

    assert [json.loads(result["text"]) for result in results] == [
        {"g": {"node": {"seed": seed, "steps": 4}}, "a": f"fLaC{seed}"} for seed in range(8)
    ]
    assert [style, graph, options] == before


async def test_a_string_is_not_taken_for_a_list_of_folders(tmp_path):
    (tmp_path / "secret.png").write_bytes(PNG)
    media = create_media("openai", host_that_answers(pytest.fail), input_dirs=str(tmp_path / "in"))

    with pytest.raises(MediaError, match="must be a list of paths"):
        await media.generate("image", {"prompt": "x", "image": str(tmp_path / "secret.png")})


async def test_a_pipe_is_refused_without_waiting_for_a_writer(tmp_path):
    os.mkfifo(tmp_path / "pipe")

    with pytest.raises(MediaError, match="not a regular file"):
        await create_media("openai", host_that_answers(pytest.fail)).transcribe(tmp_path / "pipe")


async def test_a_binary_reply_is_never_held_whole(tmp_path):
    megabyte = bytes(2**20)
    media = create_media("openai", host_that_answers(lambda _: streamed(b"fLaC", *[megabyte] * 32)))

    tracemalloc.start()
    try:
        result = await media.speech("hi", model="m1", output_dir=tmp_path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert result["files"][0]["sizeBytes"] == 32 * 2**20 + 4
    assert peak < 4 * 2**20


@pytest.mark.parametrize("key", ["poll", "result", "cancel", "queue", "upload"])
def test_a_case_cannot_send_a_step_off_loopback(key):
    step = {"url": "https://elsewhere.invalid/x"}
    style = {"baseUrl": "{server}", "verbs": {"image": {key: [step] if key == "upload" else step}}}

    with pytest.raises(DocumentError, match="not on loopback"):
        check_style(style, ROOT, (), may_be_invalid=True)


@pytest.mark.parametrize(
    "where", ['{"args": {"image": ["URL"]}}', '{"input": {"handle": {"captures": {"at": "URL"}}}}']
)
def test_a_case_cannot_name_an_input_or_a_capture_off_loopback(where):
    call = {"op": "resume", "error": "x", **json.loads(where.replace("URL", "HTTPS://elsewhere.invalid/x"))}

    with pytest.raises(DocumentError, match="not on loopback"):
        check_call(call, ROOT, (), downloads=True, draft=False)
