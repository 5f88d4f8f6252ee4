from functools import partial

from runwayml import RunwayML

from ..pins import pinned
from ..scenario import INPUT, PROMPT, Json, Output, Scenario, data_uri, default, fetched


def _create(resource: str, inputs: Json) -> Output:
    done = getattr(RunwayML(), resource).create(**inputs).wait_for_task_output()
    return [fetched(url) for url in done.output]


def _scenario(resource: str, verb: str, ours: Json, theirs: Json) -> Scenario:
    create = partial(
        _create, resource, {"model": default("runway", verb), "prompt_text": PROMPT, "seed": 7} | theirs
    )
    args = {"prompt": PROMPT, "seed": 7} | ours
    return Scenario(
        resource + ours.get("model", ""),
        "runway",
        verb,
        pinned("runwayml"),
        args,
        create,
        leaves_download=True,
    )


_VEO = {"model": "veo3.1"}
SCENARIOS = [
    _scenario(
        "text_to_image",
        "image",
        {"image": INPUT},
        {"ratio": "1024:1024", "reference_images": [{"uri": data_uri(INPUT)}]},
    ),
    _scenario("text_to_video", "video", {}, {"ratio": "1280:720", "duration": 5}),
    _scenario(
        "image_to_video",
        "video",
        {"image": INPUT, "aspectRatio": "9:16", "seconds": 8},
        {"prompt_image": data_uri(INPUT), "ratio": "720:1280", "duration": 8},
    ),
    _scenario("text_to_video", "video", _VEO, _VEO | {"ratio": "1280:720"}),
    _scenario(
        "image_to_video",
        "video",
        _VEO | {"image": INPUT},
        _VEO | {"prompt_image": data_uri(INPUT), "ratio": "1280:720"},
    ),
]
