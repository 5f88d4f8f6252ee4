from functools import partial

from luma_agents import Luma

from ..pins import pinned
from ..scenario import INPUT, INPUT_URL, PROMPT, Json, Output, Scenario, default, fetched, in_base64


def _create(verb: str, inputs: Json) -> Output:
    generations = Luma().generations
    job = generations.create(
        type=verb, model=default("luma", verb), prompt=PROMPT, aspect_ratio="4:3", **inputs
    )
    while job.state not in ("completed", "failed"):  # the SDK has no loop of its own
        job = generations.get(job.id)
    return [fetched(file.url) for file in job.output]


def _scenario(name: str, verb: str, ours: Json, theirs: Json) -> Scenario:
    args, create = {"prompt": PROMPT, "aspectRatio": "4:3"} | ours, partial(_create, verb, theirs)
    return Scenario(name, "luma", verb, pinned("luma-agents"), args, create, leaves_download=True)


_REFERENCES = [{"url": INPUT_URL}, {"data": in_base64(INPUT), "media_type": "image/png"}]
_VIDEO = {"resolution": "720p", "loop": False}
SCENARIOS = [
    _scenario(
        "both",
        "image",
        {"format": "png", "image": [INPUT_URL, INPUT]},
        {"output_format": "png", "image_ref": _REFERENCES},
    ),
    _scenario(
        "url",
        "video",
        _VIDEO | {"seconds": 5, "image": INPUT_URL},
        {"video": _VIDEO | {"duration": "5s", "start_frame": _REFERENCES[0]}},
    ),
]
