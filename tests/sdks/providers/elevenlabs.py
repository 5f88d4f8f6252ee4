import os
from functools import partial
from typing import Any

from elevenlabs.client import ElevenLabs

from ..pins import pinned
from ..scenario import MP3, PROMPT, Output, Scenario, base_url, default
from ..traffic import Sent

_SECOND_MP3 = MP3 + b"\0"


def _client() -> ElevenLabs:
    return ElevenLabs(api_key=os.environ["ELEVENLABS_API_KEY"], base_url=base_url())


def _speak() -> Output:
    pieces = _client().text_to_speech.convert(
        "v1",
        text=PROMPT, model_id="eleven_multilingual_v2", language_code="fr", seed=7, output_format="mp3_44100_128",
        enable_logging=False,
    )  # fmt: skip
    return [b"".join(pieces)]


def _transcribe() -> Output:
    reply: Any = _client().speech_to_text.convert(
        model_id=default("elevenlabs", "transcribe"),
        file=("a.mp3", MP3, "audio/mpeg"),
        language_code="fr",
        enable_logging=False,
    )
    return str(reply.text)


def _clone() -> Output:
    files = [("a.mp3", MP3, "audio/mpeg"), ("b.mp3", _SECOND_MP3, "audio/mpeg")]
    return str(_client().voices.ivc.create(name="Zoë", description=PROMPT, files=files).voice_id)


def _without_unset_fields(sent: Sent) -> None:
    """The SDK writes a JSON field that it was not given as the text null."""
    sent.body = {name: values for name, values in sent.body.items() if values != ["null"]}


_scenario = partial(Scenario, style="elevenlabs", sdk=pinned("elevenlabs"), tidy=_without_unset_fields)
_SPEECH = {
    "voice": "v1",
    "text": PROMPT,
    "model": "eleven_multilingual_v2",
    "language": "fr",
    "seed": 7,
    "format": "mp3_44100_128",
    "enableLogging": False,
}
_RECORDING = {"audio": MP3, "language": "fr", "enableLogging": False}
_VOICE = {"name": "Zoë", "description": PROMPT, "samples": [MP3, _SECOND_MP3]}
SCENARIOS = [
    _scenario("text", verb="speech", args=_SPEECH, theirs=_speak),
    _scenario("file", verb="transcribe", args=_RECORDING, theirs=_transcribe),
    _scenario("files", verb="cloneVoice", args=_VOICE, theirs=_clone),
]
