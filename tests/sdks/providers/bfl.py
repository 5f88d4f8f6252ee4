from functools import partial

from ..pins import pinned
from ..processes import in_node
from ..scenario import INPUT, PROMPT, Json, Scenario, default, in_base64
from ..traffic import Sent


def _without_key_for_the_file(sent: Sent) -> None:
    if sent.origin == "cdn":
        del sent.headers["x-key"]  # see docs/sdk-faults.md


def _scenario(name: str, ours: Json, theirs: Json) -> Scenario:
    sdk = pinned("@ai-sdk/black-forest-labs")
    generate = partial(in_node, provider="bfl", model=default("bfl", "image"), **theirs)
    return Scenario(name, "bfl", "image", sdk, {"prompt": PROMPT} | ours, generate, _without_key_for_the_file)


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
