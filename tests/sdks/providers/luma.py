from functools import partial

from lumaai import LumaAI

from ..pins import pinned
from ..scenario import (
    FILE_URL,
    MP4,
    PNG,
    PROMPT,
    Json,
    Origins,
    Output,
    Scenario,
    default,
    download,
    fetched,
    route,
)
from ..traffic import KEY

_BASE = "/dream-machine/v1"


def _inputs(verb: str, url: str) -> Json:
    if verb == "image":
        return {"format": "png", "image_ref": [{"url": url}]}
    return {
        "duration": "9s",
        "resolution": "720p",
        "loop": False,
        "keyframes": {"frame0": {"type": "image", "url": url}},
    }


def _create(verb: str, origins: Origins) -> Output:
    generations = LumaAI(auth_token=KEY, base_url=origins["server"] + _BASE).generations
    job = getattr(generations, verb).create(
        model=default("luma", verb),
        prompt=PROMPT,
        aspect_ratio="4:3",
        **_inputs(verb, origins["cdn"] + "/in.png"),
    )
    while job.state not in ("completed", "failed"):  # the SDK has no loop of its own
        job = generations.get(job.id)
    return [fetched(getattr(job.assets, verb))]


def _scenario(verb: str, file: bytes, ours: Json) -> Scenario:
    done = {"id": "g1", "state": "completed", "assets": {"image": "{cdn}/still.png", verb: FILE_URL}}
    routes = {
        "submit": route("POST", f"{_BASE}/generations/{verb}", {"id": "g1", "state": "queued"}),
        "poll": route("GET", f"{_BASE}/generations/g1", {"id": "g1", "state": "dreaming"}, done),
        "download": download(file),
    }
    args = {"prompt": PROMPT, "aspectRatio": "4:3", "image": "{cdn}/in.png"} | ours
    return Scenario(
        "url",
        "luma",
        verb,
        pinned("lumaai"),
        routes,
        args,
        partial(_create, verb),
        [file],
        leaves_download=True,
    )


SCENARIOS = [
    _scenario("image", PNG, {"format": "png"}),
    _scenario("video", MP4, {"seconds": 9, "resolution": "720p", "loop": False}),
]
