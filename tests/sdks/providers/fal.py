from functools import partial

from ..fal_origin import pointed_at
from ..pins import pinned
from ..scenario import INPUT, PROMPT, Json, Output, Scenario, base_url, default, fetched
from ..traffic import Sent

EDIT_APP = "fal-ai/flux/dev/image-to-image"
ANIMATE_APP = "fal-ai/kling-video/v2.5-turbo/pro/image-to-video"
V3_APP = "fal-ai/kling-video/v3/pro/image-to-video"


def _run(app: str, inputs: Json) -> Output:
    import fal_client  # only now, since it reads its hosts as it is imported

    client = fal_client.SyncClient()
    for name in inputs.keys() & {"image_url", "start_image_url"}:
        with pointed_at(base_url()):
            url = client.upload(INPUT, "image/png", "image.png", repository="fal", fallback_repository=[])
        inputs = inputs | {name: url}
    result = client.submit(app, inputs).get()
    return [fetched(file["url"]) for file in result.get("images") or [result["video"]]]


def _tidy(sent: Sent) -> None:
    sent.query.pop("logs", None)  # "false"
    if "storage_type" in sent.query:
        sent.query["storage_type"] = (
            "fal-cdn-v3"  # as fal's JS client asks of this route; see test_sources.py
        )
    if sent.method == "PUT":
        del sent.headers["authorization"]  # the upload's URL is signed; see docs/sdk-faults.md


def _scenario(name: str, verb: str, app: str, ours: Json, theirs: Json) -> Scenario:
    run = partial(_run, app, {"prompt": PROMPT} | theirs)
    args = {"prompt": PROMPT} | ours
    return Scenario(name, "fal", verb, pinned("fal-client"), args, run, _tidy, leaves_download=True)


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
    _scenario("app", "video", "acme/video", {"model": "acme/video", "image": INPUT}, {"image_url": INPUT}),
    _scenario("startImage", "video", V3_APP, {"model": V3_APP, "image": INPUT}, {"start_image_url": INPUT}),
    *(
        _scenario("named", verb, default("fal", verb), {"model": default("fal", verb)}, {})
        for verb in ("image", "video")
    ),
    *(
        _scenario("namedSibling", verb, app, {"model": app, "image": INPUT}, {"image_url": INPUT})
        for verb, app in (("image", EDIT_APP), ("video", ANIMATE_APP))
    ),
]
