import io
from functools import partial
from typing import Any

from replicate.client import Client
from replicate.helpers import FileOutput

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
    route,
)
from ..traffic import KEY, Sent

_VERSION = "5c" * 32
_UPLOADED = {
    "id": "f1", "name": "in.png", "content_type": "image/png", "size": len(INPUT), "etag": "e", "checksums": {},
    "metadata": {}, "created_at": "2027-01-01T00:00:00Z", "urls": {"get": "{server}/v1/files/f1"},
}  # fmt: skip


def prediction(status: str, output: object = None) -> Json:
    return {"id": "p1", "model": "acme/model", "version": _VERSION, "status": status, "output": output}


def client(origins: Origins) -> Client:
    return Client(api_token=KEY, base_url=origins["server"])


def _predict(target: Json, inputs: Json, origins: Origins) -> Output:
    sdk = client(origins)
    if "image" in inputs:
        file = io.BytesIO(inputs["image"])
        file.name = "in.png"
        inputs = inputs | {"image": file}
    job: Any = sdk.predictions.create(**target, input=inputs)
    job.wait()
    urls = job.output if isinstance(job.output, list) else [job.output]
    return [FileOutput(url, sdk).read() for url in urls]  # what run() gives for an https URL


def _without_key_for_the_file(sent: Sent) -> None:
    if sent.origin == "cdn":
        del sent.headers["authorization"]  # see docs/sdk-faults.md


def _scenario(name: str, verb: str, ours: Json, theirs: Json) -> Scenario:
    file, output = (PNG, [FILE_URL]) if verb == "image" else (MP4, FILE_URL)
    routes = {
        "files": route("POST", "/v1/files", _UPLOADED),
        "submit": route("POST", "/v1/*predictions", prediction("starting")),
        "poll": route("GET", "/v1/predictions/p1", prediction("processing"), prediction("succeeded", output)),
        "download": download(file),
    }
    target = {"version": _VERSION} if "version" in ours else {"model": default("replicate", verb)}
    args = {"prompt": PROMPT, "aspectRatio": "16:9", "seed": 7} | ours
    predict = partial(_predict, target, {"prompt": PROMPT, "aspect_ratio": "16:9", "seed": 7} | theirs)
    return Scenario(
        name, "replicate", verb, pinned("replicate"), routes, args, predict, [file], _without_key_for_the_file
    )


_FRAMED = {"image": INPUT, "width": 512, "height": 256}
SCENARIOS = [
    _scenario("text", "image", {}, {}),
    _scenario("upload", "image", _FRAMED, _FRAMED),
    _scenario("version", "image", _FRAMED | {"version": _VERSION}, _FRAMED),
    _scenario("upload", "video", {"seconds": 8, "image": INPUT}, {"duration": 8, "image": INPUT}),
    _scenario("version", "video", {"seconds": 8, "version": _VERSION}, {"duration": 8}),
]
