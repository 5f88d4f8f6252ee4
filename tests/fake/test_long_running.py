"""`serve` and `simulate` hold up: through many jobs, large uploads and a whole test session."""

import asyncio
import json
import subprocess
import sys

import aiohttp
import httpx
import pytest
from harness_kit import peak_mib, serving

from mediaconform.fake_server.simulation.simulator import KEY

BEARER = {"Authorization": f"Bearer {KEY}"}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@linux_only
@pytest.mark.parametrize(
    ("provider", "path", "body"),
    [
        ("openai", "/v1/images/generations", {"prompt": "a fox"}),
        pytest.param(
            "replicate",
            "/v1/models/a/b/predictions",
            {"input": {"prompt": "a fox"}},
            marks=pytest.mark.planted,
        ),
    ],
)
async def test_after_100_000_jobs_it_is_small_and_its_ledger_is_exact(provider, path, body):
    with serving("--provider", provider, "--http") as (server, ready):
        async with aiohttp.ClientSession(headers=BEARER) as http:

            async def start_jobs(count):
                for _ in range(count):
                    async with http.post(ready["server"] + path, json=body, raise_for_status=True) as reply:
                        await reply.read()

            await asyncio.gather(*(start_jobs(5_000) for _ in range(20)))
            ledger = await (await http.get(ready["control"] + "/ledger")).json()
            verdict = await (await http.post(ready["control"] + "/verdict", json={"starts": 100_000})).json()
        peak = peak_mib(server.pid)

    assert len({charge["id"] for charge in ledger}) == len(ledger) == verdict["charges"] == 100_000
    assert (verdict["passed"], "Reset between tests" in verdict["problems"][0]["message"]) == (False, True)
    assert peak < 200


@linux_only
def test_a_large_upload_is_streamed(tmp_path):
    with (tmp_path / "film.mp4").open("wb") as file:
        file.truncate(100 * 2**20)
    with (
        serving("--provider", "fal", "--http") as (server, ready),
        httpx.Client(trust_env=False, timeout=120) as http,
    ):
        initiate = ready["server"] + "/storage/upload/initiate"
        urls = [
            http.post(initiate, json={}, headers={"Authorization": f"Key {KEY}"}).json()["file_url"]
            for _ in range(2)
        ]

        with (tmp_path / "film.mp4").open("rb") as form, (tmp_path / "film.mp4").open("rb") as raw:
            http.post(urls[0], files={"file": form}).raise_for_status()
            http.put(urls[1], content=raw).raise_for_status()

        assert [len(http.get(url).content) for url in urls] == [100 * 2**20] * 2
        assert peak_mib(server.pid) < 100


@pytest.mark.parametrize(
    ("names", "status"),
    [
        ("name=\"content\"; filename*=UTF-8''caf%C3%A9.png", 201),
        ("name*=UTF-8''content; filename=\"a.png\"", 400),
        ("", 400),
    ],
)
def test_an_odd_form_gets_an_answer(simulate, names, status):
    body = f"--b\r\nContent-Disposition: form-data; {names}\r\n\r\nbytes\r\n--b--\r\n"
    headers = {**BEARER, "Content-Type": "multipart/form-data; boundary=b"}

    reply = httpx.post(simulate("replicate").origins["server"] + "/v1/files", content=body, headers=headers)

    assert reply.status_code == status


KEEPS_ITS_FIRST_URL = """
import functools, os, httpx, pytest

@functools.cache
def client():
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    return httpx.Client(base_url=os.environ["OPENAI_BASE_URL"], headers=headers)

@pytest.mark.parametrize("number", range(3))
def test_it(simulate, number):
    provider = simulate("openai")
    client().post("/images/generations", json={"prompt": "a fox"}).raise_for_status()
    assert len(provider.ledger) == 1
"""


def test_a_client_that_keeps_its_first_url_works_in_every_test(tmp_path):
    (tmp_path / "test_it.py").write_text(KEEPS_ITS_FIRST_URL)

    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )

    assert (done.returncode, "3 passed" in done.stdout) == (0, True), done.stdout


def test_a_provider_file_extends_a_bundled_one(simulate, tmp_path):
    route = {"request": "GET /account", "step": "other", "reply": {"body": {"name": "acme"}}}
    (tmp_path / "mine.json").write_text(json.dumps({"extends": "replicate", "routes": [route]}))
    url = simulate(tmp_path / "mine.json").environment["REPLICATE_BASE_URL"]

    assert httpx.get(url + "/v1/account", headers=BEARER).json() == {"name": "acme"}
    assert (
        httpx.post(url + "/v1/models/a/b/predictions", json={"input": {}}, headers=BEARER).status_code == 201
    )
