"""What the cases cannot see, or cannot spell in JSON."""

import asyncio
import re
import socket
import subprocess
import sys
from dataclasses import replace

import httpx
import pytest
from governed_kit import CALLER, CHAT, DRAW, ENV, FOX, governor_on
from harness_kit import ROOT
from layer_kit import NOWHERE

from mediaconform import reference
from mediaconform.fake_server import FakeServer, ThreadedFakeServer
from mediaconform.reference import MediaError, load_style
from mediaconform.reference.governed import Conversation, Store, call


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path) as store:
        yield store


def picture(**headers):
    return httpx.Response(200, headers={"Content-Type": "image/png", **headers}, stream=httpx.ByteStream(FOX))


def answered_by(store, answer, **more):
    return governor_on(store, NOWHERE, transport=lambda: httpx.MockTransport(answer), **more)


@pytest.mark.parametrize("scheme", ["http", "https"], ids=["a full backlog", "a silent TLS server"])
async def test_connecting_has_ten_seconds(store, monkeypatch, scheme):
    assert call.CONNECT_SECONDS == 10
    monkeypatch.setattr(call, "CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0), backlog=0) as server, socket.socket() as first_in_line:
        if scheme == "http":
            first_in_line.connect(server.getsockname())
        governor = governor_on(store, f"{scheme}://127.0.0.1:{server.getsockname()[1]}")
        async with asyncio.timeout(30):  # long before the call's own deadline, or the system's
            outcome = await governor.dispatch(CALLER, DRAW)

    assert outcome["reason_code"] == "tool.media.timeout"


async def test_the_callers_arguments_gain_no_defaults(store):
    args = {"prompt": "a fox"}

    outcome = await answered_by(store, lambda _: picture()).dispatch(CALLER, replace(DRAW, args=args))

    assert (outcome["status"], args) == ("succeeded", {"prompt": "a fox"})


async def test_the_proxy_variables_are_ignored(store, monkeypatch):
    async with FakeServer() as fake:
        fake.load({"script": [{"headers": {"Content-Type": "image/png"}, "bytes": {"png": [2, 2]}}]})
        monkeypatch.setenv("HTTP_PROXY", fake.origins["stranger"])
        outcome = await governor_on(store, fake.origins["server"]).dispatch(CALLER, DRAW)

    assert (outcome["status"], [exchange.origin for exchange in fake.journal]) == ("succeeded", ["server"])


@pytest.mark.parametrize("length", [len(FOX) - 1, len(FOX) + 1, -1, "many"])
async def test_a_false_length_that_the_transport_lets_through_is_invalid(store, length):
    governor = answered_by(store, lambda request: picture(**{"Content-Length": str(length)}))

    assert (await governor.dispatch(CALLER, DRAW))["reason_code"] == "tool.media.invalid"


@pytest.mark.parametrize(
    "args",
    [
        None,
        [],
        "a fox",
        {"prompt": "\ud800"},
        {"prompt": b"fox"},
        {"prompt": "a", "seed": float("nan")},
        {1: "a"},
    ],
    ids=ascii,
)
async def test_arguments_that_are_not_even_json_are_an_outcome(store, args):
    outcome = await answered_by(store, pytest.fail).dispatch(CALLER, replace(DRAW, args=args))

    assert outcome["reason_code"] == "tool.arguments_invalid"


@pytest.mark.parametrize("answer", [True, "yes", "Approved"])
async def test_only_the_word_approved_approves(store, answer):
    async def approver(request):
        return answer

    with pytest.raises(MediaError, match="a decision is one of: approved, denied"):
        await answered_by(store, pytest.fail, approver=approver).dispatch(CALLER, DRAW)


async def test_an_approver_that_alters_its_request_does_not_alter_what_is_sent(store):
    bodies = []

    async def approver(request):
        request.arguments["prompt"] = "a wolf"
        return "approved"

    governor = answered_by(
        store, lambda request: bodies.append(request.content) or picture(), approver=approver
    )
    await governor.dispatch(CALLER, DRAW)

    assert [b"a fox" in body for body in bodies] == [True]


async def test_one_conversation_does_not_wait_for_another(store):
    both_in_flight = asyncio.Barrier(2)

    async def answer(request):
        await both_in_flight.wait()
        return picture()

    governor = answered_by(store, answer)
    other = replace(CALLER, conversation=Conversation("t2", "p1", "s1"))
    async with asyncio.timeout(60):
        outcomes = await asyncio.gather(governor.dispatch(CALLER, DRAW), governor.dispatch(other, DRAW))

    assert [outcome["status"] for outcome in outcomes] == ["succeeded", "succeeded"]


async def test_opening_the_store_spares_a_file_that_is_still_arriving(store, tmp_path):
    def answer(request):
        Store(tmp_path).close()
        return picture()

    await answered_by(store, answer).dispatch(CALLER, DRAW)

    assert [store.read(artifact) for artifact in store.artifacts(CHAT)] == [FOX]


def test_the_guide_pays_once_however_often_it_is_run(tmp_path, monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/governed-tools.md").read_text(), re.DOTALL)
    create_media = reference.create_media
    monkeypatch.chdir(tmp_path)
    with ThreadedFakeServer() as fake:
        fake.load({"script": [{"headers": {"Content-Type": "image/png"}, "bytes": {"png": [2, 2]}}]})
        moved, host = {"baseUrl": fake.origins["server"]}, reference.Host(env=ENV)
        monkeypatch.setattr(
            reference, "create_media", lambda name: create_media(load_style(name) | moved, host)
        )

        exec(example, {})
        exec(example, {})

    text, path, *again = capsys.readouterr().out.splitlines()
    assert again == [text, path]
    assert ((tmp_path / path).read_bytes(), len(fake.journal)) == (FOX, 1)


def test_the_adapter_starts_without_these_layers():
    program = "import sys, mediaconform.reference.adapter.whole; print(*sys.modules)"

    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout

    assert "mediaconform.reference.engine" in loaded
    assert re.findall("governed|run_files|sqlite3", loaded) == []
