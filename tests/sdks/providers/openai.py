import base64
from functools import partial
from typing import Any

from openai import OpenAI

from ..pins import pinned
from ..scenario import INPUT, MP3, PNG, PROMPT, SECOND_INPUT, Output, Scenario, default

_OURS = {
    "prompt": PROMPT,
    "n": 2,
    "width": 1536,
    "height": 1024,
    "quality": "low",
    "background": "opaque",
    "format": "png",
    "compression": 80,
    "moderation": "low",
    "user": "u1",
    "safetyIdentifier": "s1",
}
_THEIRS: dict[str, Any] = {
    "model": default("openai", "image"), "prompt": PROMPT, "n": 2, "size": "1536x1024",
    "quality": "low", "background": "opaque", "output_format": "png",
    "output_compression": 80, "moderation": "low", "user": "u1", "safety_identifier": "s1",
}  # fmt: skip


def _generate() -> Output:
    reply = OpenAI().images.generate(**_THEIRS)
    return [base64.b64decode(item.b64_json) for item in reply.data]


def _edit() -> Output:
    images = [("a.png", INPUT, "image/png"), ("b.png", SECOND_INPUT, "image/png")]
    reply = OpenAI().images.edit(image=images, mask=("m.png", PNG, "image/png"), **_THEIRS)
    return [base64.b64decode(item.b64_json) for item in reply.data]


def _speak() -> Output:
    model, voice = "tts-1", default("openai", "speech", "voice")
    reply = OpenAI().audio.speech.create(
        model=model, voice=voice, input=PROMPT, instructions="softly", speed=1.5, response_format="mp3"
    )
    return [reply.read()]


def _transcribe() -> Output:
    reply = OpenAI().audio.transcriptions.create(
        model=default("openai", "transcribe"), file=("a.mp3", MP3, "audio/mpeg"), languages=["fr"]
    )
    return reply.text


_scenario = partial(Scenario, style="openai", sdk=pinned("openai"))
_SPEECH = {"model": "tts-1", "text": PROMPT, "instructions": "softly", "speed": 1.5, "format": "mp3"}
SCENARIOS = [
    _scenario(
        "text",
        verb="image",
        args=_OURS,
        theirs=_generate,
    ),
    _scenario("edit", verb="image", args=_OURS | {"image": [INPUT, SECOND_INPUT], "mask": PNG}, theirs=_edit),
    _scenario("text", verb="speech", args=_SPEECH, theirs=_speak),
    _scenario("file", verb="transcribe", args={"audio": MP3, "language": "fr"}, theirs=_transcribe),
]
