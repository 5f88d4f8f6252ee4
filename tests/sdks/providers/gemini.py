from functools import partial
from typing import Any

from google import genai
from google.genai import types

from ..pins import VEO_VERSION, pinned
from ..processes import with_veo_sdk
from ..scenario import INPUT, PNG, PROMPT, Json, Output, Scenario, default, in_base64
from ..traffic import Sent


def _draw(images: list[bytes]) -> Output:
    # This release would choose /v1. The style stays on /v1beta, where Veo is.
    client = genai.Client(http_options={"api_version": "v1beta"})
    reply: Any = client.models.generate_content(
        model=default("gemini", "image"),
        contents=[PROMPT, *(types.Part.from_bytes(data=image, mime_type="image/png") for image in images)],
        config=types.GenerateContentConfig(
            response_modalities=["TEXT", "IMAGE"],
            image_config=types.ImageConfig(aspect_ratio="16:9", image_size="2K"),
            seed=7,
            thinking_config=types.ThinkingConfig(thinking_level=types.ThinkingLevel.HIGH),
        ),
    )
    return [part.inline_data.data for part in reply.parts if part.inline_data]


def _in_standard_spelling(sent: Sent) -> None:
    """Protobuf's JSON takes either spelling of a name, and either base64 alphabet."""
    thinking = sent.body["generationConfig"]["thinkingConfig"]
    thinking["thinkingLevel"] = thinking.pop("thinking_level")
    for part in sent.body["contents"][0]["parts"][1:]:
        blob = part["inlineData"]
        blob["mimeType"] = blob.pop("mime_type")
        blob["data"] = blob["data"].replace("-", "+").replace("_", "/")


def _image(name: str, images: list[bytes]) -> Scenario:
    args = {"prompt": PROMPT, "aspectRatio": "16:9", "imageSize": "2K", "seed": 7, "image": images or None}
    args["thinkingLevel"] = "HIGH"
    sdk = pinned("google-genai")
    return Scenario(name, "gemini", "image", sdk, args, partial(_draw, images), _in_standard_spelling)


def _film(image: bytes | None) -> Output:
    config = {"duration_seconds": 8, "aspect_ratio": "9:16", "resolution": "720p", "negative_prompt": "rain"}
    return with_veo_sdk(
        version=VEO_VERSION, model=default("gemini", "video"),
        prompt=PROMPT, image=image and in_base64(image), config=config,
    )  # fmt: skip


def _video(name: str, image: bytes | None) -> Scenario:
    args: Json = {
        "prompt": PROMPT,
        "seconds": 8,
        "aspectRatio": "9:16",
        "resolution": "720p",
        "negativePrompt": "rain",
        "image": image,
    }
    return Scenario(name, "gemini", "video", f"google-genai {VEO_VERSION}", args, partial(_film, image))


SCENARIOS = [_image("text", []), _image("edit", [INPUT, PNG]), _video("text", None), _video("animate", INPUT)]
