from functools import partial

from runwayml import RunwayML

from ..pins import pinned
from ..scenario import (
    FILE_URL,
    INPUT,
    MP4,
    PNG,
    PROMPT,
    Json,
    Origins,
    Output,
    Scenario,
    data_uri,
    default,
    download,
    fetched,
    route,
)
from ..traffic import KEY


def task(status: str, **more: object) -> Json:
    return {"id": "t1", "createdAt": "2027-01-01T00:00:00Z", "status": status, **more}


def client(origins: Origins) -> RunwayML:
    return RunwayML(api_key=KEY, base_url=origins["server"])


def _create(resource: str, inputs: Json, origins: Origins) -> Output:
    done = getattr(client(origins), resource).create(**inputs).wait_for_task_output()
    return [fetched(url) for url in done.output]


def _scenario(resource: str, verb: str, ours: Json, theirs: Json) -> Scenario:
    file = PNG if verb == "image" else MP4
    routes = {
        "submit": route("POST", f"/v1/{resource}", {"id": "t1"}),
        "poll": route("GET", "/v1/tasks/t1", task("THROTTLED"), task("SUCCEEDED", output=[FILE_URL])),
        "download": download(file),
    }
    create = partial(
        _create, resource, {"model": default("runway", verb), "prompt_text": PROMPT, "seed": 7} | theirs
    )
    args = {"prompt": PROMPT, "seed": 7} | ours
    return Scenario(
        resource, "runway", verb, pinned("runwayml"), routes, args, create, [file], leaves_download=True
    )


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
]
