from functools import partial

import fal_client

from ..fal_origin import pointed_at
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
    default,
    download,
    fetched,
    route,
)
from ..traffic import KEY, Sent

JOB = "/acme/app/requests/r1"
SUBMITTED = {
    "request_id": "r1",
    "status_url": f"{{server}}{JOB}/status",
    "response_url": f"{{server}}{JOB}",
    "cancel_url": f"{{server}}{JOB}/cancel",
}
QUEUED = {"status": "IN_QUEUE", "queue_position": 0}
COMPLETED = {"status": "COMPLETED", "logs": None}
EDIT_APP = "fal-ai/flux/dev/image-to-image"
ANIMATE_APP = "fal-ai/kling-video/v2.1/master/image-to-video"


def _run(app: str, inputs: Json, origins: Origins) -> Output:
    with pointed_at(origins["server"]):
        client = fal_client.SyncClient(key=KEY)
        if "image_url" in inputs:
            url = client.upload(INPUT, "image/png", "image.png", repository="fal", fallback_repository=[])
            inputs = inputs | {"image_url": url}
        result = client.submit(app, inputs).get()
    return [fetched(file["url"]) for file in result.get("images") or [result["video"]]]


def _tidy(sent: Sent) -> None:
    sent.query.pop("logs", None)  # "false"
    if sent.method == "PUT":
        del sent.headers["authorization"]  # the upload's URL is signed; see docs/sdk-faults.md


def _scenario(name: str, verb: str, app: str, ours: Json, theirs: Json) -> Scenario:
    file, result = (
        (PNG, {"images": [{"url": FILE_URL}]}) if verb == "image" else (MP4, {"video": {"url": FILE_URL}})
    )
    routes = {
        "initiate": route(
            "POST", "/storage/upload/initiate*", {"upload_url": "{cdn}/put", "file_url": "{cdn}/in.png"}
        ),
        "upload": route("PUT", "/put", {}, origin="cdn"),
        "submit": route("POST", f"/{app}", SUBMITTED),
        "poll": route("GET", f"{JOB}/status*", QUEUED, COMPLETED),
        "result": route("GET", JOB, result),
        "download": download(file),
    }
    run = partial(_run, app, {"prompt": PROMPT} | theirs)
    args = {"prompt": PROMPT} | ours
    return Scenario(
        name, "fal", verb, pinned("fal-client"), routes, args, run, [file], _tidy, leaves_download=True
    )


_SIZE = {"width": 512, "height": 256}
SCENARIOS = [
    _scenario(
        "text", "image", default("fal", "image"), _SIZE | {"seed": 7}, {"image_size": _SIZE, "seed": 7}
    ),
    _scenario("edit", "image", EDIT_APP, {"image": INPUT, "seed": 7}, {"image_url": INPUT, "seed": 7}),
    _scenario("app", "image", "acme/app", {"model": "acme/app", "image": INPUT}, {"image_url": INPUT}),
    _scenario(
        "text",
        "video",
        default("fal", "video"),
        {"seconds": 10, "aspectRatio": "1:1"},
        {"duration": "10", "aspect_ratio": "1:1"},
    ),
    _scenario(
        "animate", "video", ANIMATE_APP, {"image": INPUT, "seconds": 5}, {"image_url": INPUT, "duration": "5"}
    ),
    _scenario("app", "video", "acme/app", {"model": "acme/app", "image": INPUT}, {"image_url": INPUT}),
]
