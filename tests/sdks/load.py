"""One trial of benchmarks/jobs.py: many jobs through one client, which is made once and warmed by a first job.

A job is a submit, a poll that says to wait, a poll that says done, and for fal the result. No file is fetched.
All sides run on asyncio's own loop, at the same poll interval.
"""

import asyncio
import json
import sys
import time
import tracemalloc
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import Any
from unittest import mock

import httpx

from mediaconform.conformance.casefile.sharing import merge_patch, on_fake_origins
from mediaconform.fake_server import templates
from mediaconform.fake_server.simulation.simulator import KEY
from mediaconform.reference import Host, create_media, load_style

from .scenario import Json, default

INTERVAL_MS = 1
JOBS_IN_A_ROW = 200  # with one at a time
URL = "out.png"

Job = Callable[[], Awaitable[str]]  # gives the file's URL


def route(method: str, path: str, *bodies: Json) -> Json:
    return {"method": method, "path": path, "replies": [{"body": body} for body in bodies]}


def routes(style: str, jobs: int) -> list[Json]:
    """Every other poll is told to wait, so the jobs take two polls each on average, in whatever order they come."""
    url = "{cdn}/" + URL
    ids = [f"j{number}" for number in range(jobs)]
    if style == "fal":
        links = {"status_url": "/status", "response_url": "/result", "cancel_url": "/cancel"}
        submitted = [
            {"request_id": id} | {key: f"{{server}}/{id}{end}" for key, end in links.items()} for id in ids
        ]
        polls = [{"status": status, "logs": None} for status in ("IN_PROGRESS", "COMPLETED")] * jobs
        result = route("GET", "/*/result", {"images": [{"url": url}]})
        return [route("POST", "/*", *submitted), result, route("GET", "/*", *polls)]
    (first, waiting, done), more = {
        "replicate": (("starting", "processing", "succeeded"), {"model": "a/b", "version": "v"}),
        "runway": (("PENDING", "THROTTLED", "SUCCEEDED"), {"createdAt": "2027-01-01T00:00:00Z"}),
    }[style]
    submitted = [{"id": id, "status": first, **more} for id in ids]
    stages: list[Json] = [{"status": waiting}, {"status": done, "output": [url]}]
    polled = [{"id": id, **stage, **more} for id in ids for stage in stages]
    return [route("POST", "/*", *submitted), route("GET", "/*", *polled)]


def by_reference(style: str, urls: Json) -> Job:
    loaded = templates.fill(on_fake_origins(load_style(style)), urls)
    loaded = merge_patch(loaded, {"verbs": {"image": {"poll": {"intervalMs": INTERVAL_MS}}}})
    media = create_media(loaded, Host(env={loaded["auth"]["env"][0]: KEY}))

    async def job() -> str:
        return (await media.image("a fox"))["files"][0]["url"]

    return job


def by_sdk(style: str, server: str, patches: ExitStack) -> Job:
    model, interval = default(style, "image"), INTERVAL_MS / 1000
    client: Any
    if style == "replicate":
        from replicate.client import Client

        client = Client(api_token=KEY, base_url=server)
        client.poll_interval = interval

        async def job() -> str:
            return str((await client.async_run(model, input={"prompt": "a fox"}))[0])

    elif style == "fal":
        from fal_client import AsyncClient

        from .fal_origin import pointed_at

        patches.enter_context(pointed_at(server))
        client = AsyncClient(key=KEY)

        async def job() -> str:
            handle = await client.submit(model, arguments={"prompt": "a fox"})
            return str((await handle.get(interval=interval))["images"][0]["url"])

    else:
        from runwayml import AsyncRunwayML

        patches.enter_context(mock.patch.multiple("runwayml.lib.polling", POLL_TIME=interval, POLL_JITTER=0))
        client = AsyncRunwayML(api_key=KEY, base_url=server)

        async def job() -> str:
            task = await client.text_to_image.create(model=model, prompt_text="a fox", ratio="1024:1024")
            return str((await task.wait_for_task_output()).output[0])

    return job


async def trial(urls: Json, side: str, style: str, at_once: int) -> tuple[float, int, int]:
    """Seconds for each completed job, the number that failed, and the peak of bytes allocated.

    The side "traced" is the reference with its memory traced, which slows it. The others give no peak.
    """
    batches = JOBS_IN_A_ROW if at_once == 1 else 1
    httpx.put(
        urls["control"] + "/script", json={"routes": routes(style, 1 + batches * at_once)}
    ).raise_for_status()
    with ExitStack() as patches:
        job = by_sdk(style, urls["server"], patches) if side == "sdk" else by_reference(style, urls)
        await job()
        results: list[str | BaseException] = []
        if side == "traced":
            tracemalloc.start()
        started = time.perf_counter()
        for _ in range(batches):
            # An SDK's pool may time out under load. That is counted, but the reference must finish every job.
            results += await asyncio.gather(*(job() for _ in range(at_once)), return_exceptions=side == "sdk")
        seconds = time.perf_counter() - started
    completed = results.count(f"{urls['cdn']}/{URL}")
    if not completed:
        raise RuntimeError(f"no job completed: {results[0]!r}")
    return seconds / completed, len(results) - completed, tracemalloc.get_traced_memory()[1]


if __name__ == "__main__":
    urls, side, style, at_once = sys.argv[1:]
    print(json.dumps(asyncio.run(trial(json.loads(urls), side, style, int(at_once)))))
