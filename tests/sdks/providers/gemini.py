import time
from functools import partial
from typing import Any

from google import genai
from google.genai import types

from ..pins import pinned
from ..scenario import INPUT, PNG, PROMPT, Json, Output, Scenario, default, in_base64
from ..traffic import Sent


def _draw(images: list[bytes]) -> Output:
    # This release would choose /v1. The style stays on /v1beta.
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
    frames = [{"type": "image", "mime_type": "image/png", "data": in_base64(image)}] if image else []
    client: Any = genai.Client(http_options={"api_version": "v1beta"})
    job = client.interactions.create(
        model=default("gemini", "video"),
        input=[{"type": "text", "text": PROMPT}, *frames],
        response_format={
            "type": "video",
            "delivery": "uri",
            "duration": "8s",
            "aspect_ratio": "9:16",
            "resolution": "720p",
        },
        background=True,
    )
    while job.status in ("queued", "in_progress"):  # the SDK has no loop of its own
        time.sleep(1)
        job = client.interactions.get(job.id)
    return [client.files.download(file=job.output_video.uri)]


def _without_stream(sent: Sent) -> None:
    sent.query.pop("stream", None)  # "false"


def _video(name: str, image: bytes | None) -> Scenario:
    args: Json = {"prompt": PROMPT, "seconds": 8, "aspectRatio": "9:16", "resolution": "720p", "image": image}
    return Scenario(
        name, "gemini", "video", pinned("google-genai"), args, partial(_film, image), _without_stream
    )


SCENARIOS = [_image("text", []), _image("edit", [INPUT, PNG]), _video("text", None), _video("animate", INPUT)]
