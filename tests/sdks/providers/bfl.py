from functools import partial

from ..pins import pinned
from ..processes import in_node
from ..scenario import INPUT, PROMPT, SECOND_INPUT, Json, Scenario, default, in_base64


def _scenario(name: str, ours: Json, theirs: Json) -> Scenario:
    sdk = pinned("@ai-sdk/black-forest-labs")
    generate = partial(in_node, provider="bfl", model=ours.get("model", default("bfl", "image")), **theirs)
    return Scenario(name, "bfl", "image", sdk, {"prompt": PROMPT} | ours, generate)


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
        {"model": "flux-kontext-pro", "image": INPUT, "aspectRatio": "4:3"},
        {"prompt": {"text": PROMPT, "images": [in_base64(INPUT)]}, "aspectRatio": "4:3"},
    ),
    _scenario(
        "combine",
        {"aspectRatio": "16:9", "image": INPUT} | {f"image{number}": SECOND_INPUT for number in range(2, 9)},
        {
            "prompt": {"text": PROMPT, "images": [in_base64(INPUT), *[in_base64(SECOND_INPUT)] * 7]},
            "providerOptions": {"blackForestLabs": {"width": 1280, "height": 720}},
        },
    ),
]
