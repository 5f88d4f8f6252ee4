from functools import partial

from ..pins import pinned
from ..processes import in_node
from ..scenario import (
    FILE_URL,
    INPUT,
    PNG,
    PROMPT,
    Json,
    Origins,
    Output,
    Scenario,
    default,
    download,
    in_base64,
    route,
)
from ..traffic import KEY, Sent


def _generate(call: Json, origins: Origins) -> Output:
    return in_node(
        provider="bfl", baseURL=origins["server"] + "/v1", apiKey=KEY, model=default("bfl", "image"), **call
    )


def _without_key_for_the_file(sent: Sent) -> None:
    if sent.origin == "cdn":
        del sent.headers["x-key"]  # see docs/sdk-faults.md


def _scenario(name: str, ours: Json, theirs: Json) -> Scenario:
    routes = {
        "submit": route("POST", "/v1/*", {"id": "b1", "polling_url": "{server}/v1/get_result?id=b1"}),
        "poll": route(
            "GET",
            "/v1/get_result?id=b1",
            {"status": "Pending"},
            {"status": "Ready", "result": {"sample": FILE_URL}},
        ),
        "download": download(PNG),
    }
    sdk, generate = pinned("@ai-sdk/black-forest-labs"), partial(_generate, theirs)
    return Scenario(
        name,
        "bfl",
        "image",
        sdk,
        routes,
        {"prompt": PROMPT} | ours,
        generate,
        [PNG],
        _without_key_for_the_file,
    )


_SIZE = {"width": 512, "height": 256}
SCENARIOS = [
    _scenario(
        "text",
        _SIZE | {"seed": 7, "format": "png"},
        {
            "prompt": PROMPT,
            "seed": 7,
            "providerOptions": {"blackForestLabs": _SIZE | {"outputFormat": "png"}},
        },
    ),
    _scenario(
        "edit",
        {"image": INPUT, "aspectRatio": "4:3"},
        {"prompt": {"text": PROMPT, "images": [in_base64(INPUT)]}, "aspectRatio": "4:3"},
    ),
]
