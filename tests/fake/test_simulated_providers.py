"""The simulated providers, seen from an HTTP client and from the reference."""

import io
import json
import os
import re
import ssl
import subprocess
import wave
from pathlib import Path

import httpx
import pytest
from harness_kit import CLI, ROOT, serving
from PIL import Image

from mediaconform.conformance.casefile.sharing import merge_patch
from mediaconform.fake_server import ThreadedFakeServer
from mediaconform.fake_server.simulation import media
from mediaconform.fake_server.simulation.injections import faults_by_step
from mediaconform.fake_server.simulation.provider_files import BUNDLED, load_provider, provider_names
from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.simulation.simulator import KEY
from mediaconform.reference import load_style
from mediaconform.reference.binary.formats import detect_type
from mediaconform.specs.documents import DocumentError

BEARER = {"Authorization": f"Bearer {KEY}"}
PREDICT = "/v1/models/acme/painter/predictions"
PROVIDERS = ["bfl", "comfyui", "elevenlabs", "fal", "gemini", "luma", "openai", "replicate", "runway", "xai"]


@pytest.fixture
async def replicate():
    async with (
        ProviderServer(load_provider("replicate")) as fake,
        httpx.AsyncClient(base_url=fake.origins["server"], headers=BEARER, trust_env=False) as http,
    ):
        yield fake, http


async def start(http, **inputs):
    return (await http.post(PREDICT, json={"input": inputs})).json()


async def finish(http, job):
    await http.get(job["urls"]["get"])
    return (await http.get(job["urls"]["get"])).json()


def test_the_ten_providers_load_and_no_name_of_one_is_in_the_code():
    assert provider_names() == PROVIDERS
    assert all(faults_by_step(load_provider(name))["start"] for name in PROVIDERS)
    code = [*(ROOT / "fake_server").rglob("*.py"), *(ROOT / "audit").glob("*.py")]
    words = {word for file in code for word in re.findall("[a-z]+", file.read_text().lower())}
    assert words.isdisjoint(PROVIDERS)


async def test_jobs_have_their_own_ids_states_and_files(replicate):
    fake, http = replicate
    first, second = await start(http, prompt="a", num_outputs=2), await start(http, prompt="b")

    done = await finish(http, first)
    running = (await http.get(second["urls"]["get"])).json()

    assert (done["status"], done["input"]["prompt"], running["status"]) == ("succeeded", "a", "processing")
    assert all(url.startswith(fake.origins["cdn"]) for url in done["output"])
    files = [(await http.get(url)).content for url in done["output"]]
    assert len({Image.open(io.BytesIO(file)).tobytes() for file in files}) == 2
    assert [job.id for job in fake.simulator.ledger] == [first["id"], second["id"]]


async def test_a_url_expires_and_the_job_then_gives_a_new_one(replicate):
    fake, http = replicate
    job = await finish(http, await start(http))
    [url] = job["output"]
    assert (await finish(http, job))["output"] == [url]

    fake.simulator.clock.advance(3_600_000)

    [fresh] = (await finish(http, job))["output"]
    assert [(await http.get(each)).status_code for each in (url, fresh)] == [403, 200]


async def test_a_cancelled_job_stays_cancelled(replicate):
    _, http = replicate
    job = await start(http)

    await http.post(job["urls"]["cancel"])

    assert (await finish(http, job))["status"] == "canceled"


async def test_an_upload_is_described_in_the_reply(replicate):
    _, http = replicate

    reply = await http.post("/v1/files", files={"content": ("in.png", b"12345", "image/png")})

    facts = [reply.json()[key] for key in ("name", "size", "content_type")]
    assert (reply.status_code, facts) == (201, ["in.png", 5, "image/png"])


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"headers": {"Authorization": "Bearer other"}}, 401),
        ({"json": {"inputs": {}}}, 400),
        ({"json": None, "content": b"\xff{"}, 400),
        ({"json": {"input": {"num_outputs": 10**9}}}, 400),
        ({"json": None, "content": b'{"input": {"prompt": "\\ud800"}}'}, 400),
        ({"url": "/v2/predictions"}, 404),
    ],
)
async def test_a_wrong_start_gets_the_providers_error_and_costs_nothing(replicate, change, status):
    fake, http = replicate

    reply = await http.post(**{"url": PREDICT, "json": {"input": {}}} | change)

    assert (reply.status_code, reply.json()["status"], fake.simulator.ledger) == (status, status, [])


@pytest.mark.parametrize(
    ("fault", "charges"), [("429", 0), ("400", 0), ("307_elsewhere", 0), ("408", 1), ("500", 1), ("page", 1)]
)
async def test_the_ledger_tells_which_faulty_starts_were_charged(replicate, fault, charges):
    fake, http = replicate
    fake.simulator.inject(f"start/{fault}")

    await http.post(PREDICT, json={"input": {}})
    assert len(fake.simulator.ledger) == charges
    assert (await start(http))["status"] == "starting"


def test_the_media_is_of_its_type():
    files = [media.generate(extension, 1) for extension in ("png", "mp4", "mp3", "wav")]

    assert [detect_type(file.data) for file in files] == [file.mime_type for file in files]
    assert all(len(file.data) > 4096 for file in files)
    with wave.open(io.BytesIO(files[-1].data)) as sound:
        assert sound.getnframes() == 4000


START = {"request": "POST /jobs", "step": "start", "reply": {}}


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        (
            {"routes": [START | {"reply": {"body": "{jobId}"}}]},
            r"routes\[0\].reply.body: {jobId} has no value",
        ),
        ({"routes": [{"request": "POST /jobs", "step": "start", "view": "job"}]}, 'no view is named "job"'),
        ({"routes": [{"request": "POST /jobs", "step": "start"}]}, "nothing to answer with"),
        ({"routes": [START, {"request": "GET /jobs/{job}", "step": "poll"}]}, "does not say where the id is"),
        ({"routes": [START | {"request": "POST /{a}/{a}"}]}, "one name twice"),
        ({"routes": [START | {"request": "post /jobs"}]}, "a method and a path"),
        ({"billing": {"faild": {"is": "free", "source": "s"}}}, "billing.faild: no job ends in this way"),
        ({"billing": {"failed": {"source": None}}}, "source"),
        (
            {"views": {"prediction": {"succeeded": None, "succeeded.mp4": None, "success": {}}}},
            'to "succeeded"',
        ),
        ({"views": {"prediction": {"running": None, "runing": {}}}}, 'Change it to "running"'),
        ({"extends": "replicant"}, "no bundled provider has this name"),
        ({"routes": []}, "no route starts a job"),
        ({"enviroment": {}}, 'Change it to "environment"'),
    ],
)
def test_a_faulty_provider_file_is_refused_with_the_place(tmp_path, patch, message):
    file = tmp_path / "acme.json"
    file.write_text(json.dumps(merge_patch(json.loads((BUNDLED / "replicate.json").read_text()), patch)))

    with pytest.raises(DocumentError, match=message):
        load_provider(file)


def test_serve_prints_the_variables_and_takes_faults_and_time():
    with serving("--provider", "replicate") as (server, ready):
        env, control = ready["env"], ready["control"]
        trust = ssl.create_default_context(cafile=env["SSL_CERT_FILE"])
        with httpx.Client(verify=trust, trust_env=False, headers=BEARER) as http:
            assert server.stderr.readline() == f"export REPLICATE_BASE_URL={ready['server']}\n"
            assert (
                "are: upload, start"
                in http.post(control + "/faults", json={"fault": "begin/500"}).json()["error"]
            )
            http.post(control + "/faults", json={"fault": "start/500"}).raise_for_status()

            replies = [http.post(env["REPLICATE_BASE_URL"] + PREDICT, json={"input": {}}) for _ in range(2)]
            http.post(control + "/advance?ms=60000")

            assert [reply.status_code for reply in replies] == [500, 201]
            assert http.get(replies[1].json()["urls"]["get"]).json()["status"] == "succeeded"
            assert [charge["state"] for charge in http.get(control + "/ledger").json()] == [
                "queued",
                "succeeded",
            ]
            http.post(control + "/reset")
            assert http.get(control + "/ledger").json() == []

    assert ready["server"].startswith("https://")
    assert not Path(env["SSL_CERT_FILE"]).exists()


@pytest.mark.parametrize(
    ("name", "verb"),
    [(name, "speech" if name == "elevenlabs" else "image") for name in PROVIDERS]
    + [(name, "video") for name in ("gemini", "luma", "xai")],
)
def test_call_follows_the_variables_and_saves_the_media(name, verb, tmp_path, simulate):
    args = {"elevenlabs": ["text=hi", "voice=v1"], "comfyui": ["prompt=a", f"graph:={json.dumps(GRAPH)}"]}
    style = tmp_path / "style.json"
    quick = (
        {"verbs": {verb: {"poll": {"intervalMs": 1}}}} if "poll" in load_style(name)["verbs"][verb] else {}
    )
    style.write_text(json.dumps(merge_patch(load_style(name), quick)))
    words = [word for arg in args.get(name, ["prompt=a"]) for word in ("--arg", arg)]

    env = {
        "PATH": os.environ["PATH"],
        "MEDIACONFORM_OUT": str(tmp_path / "out"),
        **simulate(name).environment,
    }

    done = subprocess.run(
        [*CLI, "call", verb, "--style", style, *words], env=env, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    [file] = (tmp_path / "out").iterdir()
    assert file.read_bytes() == media.generate(file.suffix[1:], 0).data


GRAPH = {"6": {"class_type": "CLIPTextEncode", "inputs": {"text": ""}}}
COUNTED = {"routes": [{"path": "/a", "replies": [{}], "expectHits": 1}]}


def test_a_playbooks_count_is_checked_even_after_another_is_loaded():
    with (
        pytest.raises(AssertionError, match="/a expects 1 requests, and got 0"),
        ThreadedFakeServer() as fake,
    ):
        fake.load(COUNTED)
        fake.load({})

    with ThreadedFakeServer() as fake:
        fake.load(COUNTED)
        httpx.get(fake.origins["server"] + "/a", trust_env=False)
        with pytest.raises(DocumentError, match="only a case can use a matcher"):
            fake.load({"routes": [COUNTED["routes"][0] | {"expectHits": {"$atLeast": 1}}]})


def test_serve_fails_if_a_count_does_not_hold(tmp_path):
    (tmp_path / "playbook.json").write_text(json.dumps(COUNTED))

    with serving(tmp_path / "playbook.json") as (server, ready):
        assert httpx.get(ready["control"] + "/verdict", trust_env=False).json()["passed"] is False

    assert server.returncode == 1
