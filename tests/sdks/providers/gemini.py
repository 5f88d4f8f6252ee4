from functools import partial
from typing import Any

from google import genai
from google.genai import types

from ..pins import VEO_VERSION, pinned
from ..processes import with_veo_sdk
from ..scenario import INPUT, MP4, PNG, PROMPT, Json, Origins, Output, Scenario, default, in_base64, route
from ..traffic import KEY, Sent

_PARTS = [{"text": "Here it is."}, {"inlineData": {"mimeType": "image/png", "data": in_base64(PNG)}}]
_IMAGE = {"candidates": [{"content": {"role": "model", "parts": _PARTS}, "finishReason": "STOP"}]}
_OPERATION = {"name": "models/veo/operations/o1"}
_VIDEO = "/v1beta/files/v1:download?alt=media"
_SAMPLES = {"generateVideoResponse": {"generatedSamples": [{"video": {"uri": "{server}" + _VIDEO}}]}}


def _draw(images: list[bytes], origins: Origins) -> Output:
    # This release would choose /v1. The style stays on /v1beta, where Veo is.
    client = genai.Client(api_key=KEY, http_options={"base_url": origins["server"], "api_version": "v1beta"})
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
    routes = {"submit": route("POST", "/v1beta/models/*:generateContent", _IMAGE)}
    sdk = pinned("google-genai")
    return Scenario(
        name, "gemini", "image", sdk, routes, args, partial(_draw, images), [PNG], _in_standard_spelling
    )


def _film(image: bytes | None, origins: Origins) -> Output:
    config = {"duration_seconds": 8, "aspect_ratio": "9:16", "resolution": "720p", "negative_prompt": "rain"}
    return with_veo_sdk(
        version=VEO_VERSION, base_url=origins["server"], key=KEY, model=default("gemini", "video"),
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
    routes = {
        "submit": route("POST", "/v1beta/models/*:predictLongRunning", _OPERATION),
        "poll": route(
            "GET",
            "/v1beta/models/veo/operations/o1",
            _OPERATION,
            {**_OPERATION, "done": True, "response": _SAMPLES},
        ),
        "download": route("GET", _VIDEO, MP4),
    }
    return Scenario(
        name, "gemini", "video", f"google-genai {VEO_VERSION}", routes, args, partial(_film, image), [MP4]
    )


SCENARIOS = [_image("text", []), _image("edit", [INPUT, PNG]), _video("text", None), _video("animate", INPUT)]
