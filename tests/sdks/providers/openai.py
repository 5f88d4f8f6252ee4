import base64
from functools import partial
from typing import Any

from openai import OpenAI

from ..pins import pinned
from ..scenario import (
    INPUT,
    MP3,
    PNG,
    PROMPT,
    SECOND_INPUT,
    Origins,
    Output,
    Scenario,
    default,
    in_base64,
    route,
)
from ..traffic import KEY

_IMAGES = {"created": 1, "data": [{"b64_json": in_base64(PNG)}] * 2}
_OURS = {
    "prompt": PROMPT,
    "n": 2,
    "width": 1536,
    "height": 1024,
    "quality": "low",
    "background": "opaque",
    "format": "png",
}
_THEIRS: dict[str, Any] = {
    "model": default("openai", "image"), "prompt": PROMPT, "n": 2, "size": "1536x1024",
    "quality": "low", "background": "opaque", "output_format": "png",
}  # fmt: skip


def _client(origins: Origins) -> OpenAI:
    return OpenAI(api_key=KEY, base_url=origins["server"] + "/v1")


def _generate(origins: Origins) -> Output:
    reply = _client(origins).images.generate(output_compression=80, moderation="low", user="u1", **_THEIRS)
    return [base64.b64decode(item.b64_json) for item in reply.data]


def _edit(origins: Origins) -> Output:
    images = [("a.png", INPUT, "image/png"), ("b.png", SECOND_INPUT, "image/png")]
    reply = _client(origins).images.edit(image=images, mask=("m.png", PNG, "image/png"), **_THEIRS)
    return [base64.b64decode(item.b64_json) for item in reply.data]


def _speak(origins: Origins) -> Output:
    model, voice = default("openai", "speech"), default("openai", "speech", "voice")
    reply = _client(origins).audio.speech.create(
        model=model, voice=voice, input=PROMPT, instructions="softly", speed=1.5, response_format="mp3"
    )
    return [reply.read()]


def _transcribe(origins: Origins) -> Output:
    reply = _client(origins).audio.transcriptions.create(
        model=default("openai", "transcribe"), file=("a.mp3", MP3, "audio/mpeg"), languages=["fr"]
    )
    return reply.text


_scenario = partial(Scenario, style="openai", sdk=pinned("openai"))
SCENARIOS = [
    _scenario(
        "text",
        verb="image",
        args=_OURS | {"compression": 80, "moderation": "low", "user": "u1"},
        theirs=_generate,
        output=[PNG, PNG],
        routes={"submit": route("POST", "/v1/images/generations", _IMAGES)},
    ),
    _scenario(
        "edit",
        verb="image",
        args=_OURS | {"image": [INPUT, SECOND_INPUT], "mask": PNG},
        theirs=_edit,
        output=[PNG, PNG],
        routes={"submit": route("POST", "/v1/images/edits", _IMAGES)},
    ),
    _scenario(
        "text",
        verb="speech",
        theirs=_speak,
        output=[MP3],
        args={"text": PROMPT, "instructions": "softly", "speed": 1.5, "format": "mp3"},
        routes={"submit": route("POST", "/v1/audio/speech", MP3)},
    ),
    _scenario(
        "file",
        verb="transcribe",
        args={"audio": MP3, "language": "fr"},
        theirs=_transcribe,
        output="un café",
        routes={"submit": route("POST", "/v1/audio/transcriptions", {"text": "un café"})},
    ),
]
