import io
from functools import partial
from typing import Any

from replicate.client import Client
from replicate.helpers import transform_output

from ..pins import pinned
from ..scenario import INPUT, PROMPT, Json, Output, Scenario, default
from ..traffic import Sent

_VERSION = "5c" * 32


def _predict(model: str | None, inputs: Json) -> Output:
    sdk = Client()
    if "image" in inputs:
        file = io.BytesIO(inputs["image"])
        file.name = "in.png"
        inputs = inputs | {"image": file}
    output: Any
    if model:
        output = sdk.run(model, input=inputs, wait=False)
    else:  # run() would also ask for the version's schema
        job = sdk.predictions.create(version=_VERSION, input=inputs)
        job.wait()
        output = transform_output(job.output, sdk)
    return [file.read() for file in (output if isinstance(output, list) else [output])]


def _without_key_for_the_file(sent: Sent) -> None:
    if sent.origin == "cdn":
        del sent.headers["authorization"]  # see docs/sdk-faults.md


def _scenario(name: str, verb: str, ours: Json, theirs: Json) -> Scenario:
    model = None if "version" in ours else default("replicate", verb)
    args = {"prompt": PROMPT, "aspectRatio": "16:9", "seed": 7} | ours
    predict = partial(_predict, model, {"prompt": PROMPT, "aspect_ratio": "16:9", "seed": 7} | theirs)
    return Scenario(name, "replicate", verb, pinned("replicate"), args, predict, _without_key_for_the_file)


_FRAMED = {"image": INPUT, "width": 512, "height": 256}
SCENARIOS = [
    _scenario("text", "image", {}, {}),
    _scenario("upload", "image", _FRAMED, _FRAMED),
    _scenario("version", "image", _FRAMED | {"version": _VERSION}, _FRAMED),
    _scenario("upload", "video", {"seconds": 8, "image": INPUT}, {"duration": 8, "image": INPUT}),
    _scenario("version", "video", {"seconds": 8, "version": _VERSION}, {"duration": 8}),
]
