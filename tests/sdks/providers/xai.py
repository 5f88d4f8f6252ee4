from functools import partial

from ..pins import pinned
from ..processes import in_node
from ..scenario import INPUT, PROMPT, SECOND_INPUT, Json, Output, Scenario, data_uri, default, in_base64


def _generate(images: list[bytes]) -> Output:
    options = {"resolution": "2k", "quality": "low", "user": "u1"}
    return in_node(
        provider="xai", model=default("xai", "image"),
        prompt={"text": PROMPT, "images": list(map(in_base64, images))} if images else PROMPT,
        n=2, aspectRatio="4:3", providerOptions={"xai": options},
    )  # fmt: skip


def _scenario(name: str, ours: Json, images: list[bytes]) -> Scenario:
    args = {
        "prompt": PROMPT,
        "n": 2,
        "aspectRatio": "4:3",
        "resolution": "2k",
        "quality": "low",
        "user": "u1",
    } | ours
    return Scenario(name, "xai", "image", pinned("@ai-sdk/xai"), args, partial(_generate, images))


def _film() -> Output:
    return in_node(
        provider="xai", model=default("xai", "video"), isVideo=True, prompt={"text": PROMPT, "image": data_uri(INPUT)},
        duration=6, aspectRatio="4:3", providerOptions={"xai": {"resolution": "720p"}},
    )  # fmt: skip


_VIDEO = {"prompt": PROMPT, "image": INPUT, "seconds": 6, "aspectRatio": "4:3", "resolution": "720p"}
SCENARIOS = [
    Scenario("animate", "xai", "video", pinned("@ai-sdk/xai"), _VIDEO, _film, leaves_download=True),
    _scenario("text", {}, []),
    _scenario("edit", {"image": INPUT}, [INPUT]),
    _scenario("combine", {"images": [INPUT, SECOND_INPUT]}, [INPUT, SECOND_INPUT]),
]
