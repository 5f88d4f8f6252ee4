from functools import partial

from lumaai import LumaAI

from ..pins import pinned
from ..scenario import INPUT_URL, PROMPT, Json, Output, Scenario, default, fetched


def _inputs(verb: str, url: str) -> Json:
    if verb == "image":
        return {"format": "png", "image_ref": [{"url": url}]}
    return {
        "duration": "9s",
        "resolution": "720p",
        "loop": False,
        "keyframes": {"frame0": {"type": "image", "url": url}},
    }


def _create(verb: str) -> Output:
    generations = LumaAI().generations
    job = getattr(generations, verb).create(
        model=default("luma", verb),
        prompt=PROMPT,
        aspect_ratio="4:3",
        **_inputs(verb, INPUT_URL),
    )
    while job.state not in ("completed", "failed"):  # the SDK has no loop of its own
        job = generations.get(job.id)
    return [fetched(getattr(job.assets, verb))]


def _scenario(verb: str, ours: Json) -> Scenario:
    args = {"prompt": PROMPT, "aspectRatio": "4:3", "image": INPUT_URL} | ours
    return Scenario("url", "luma", verb, pinned("lumaai"), args, partial(_create, verb), leaves_download=True)


SCENARIOS = [
    _scenario("image", {"format": "png"}),
    _scenario("video", {"seconds": 9, "resolution": "720p", "loop": False}),
]
