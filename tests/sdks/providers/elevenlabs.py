from functools import partial
from typing import Any

from elevenlabs.client import ElevenLabs

from ..pins import pinned
from ..scenario import MP3, PROMPT, Origins, Output, Scenario, default, route
from ..traffic import KEY, Sent

_SECOND_MP3 = MP3 + b"\0"


def _client(origins: Origins) -> ElevenLabs:
    return ElevenLabs(api_key=KEY, base_url=origins["server"])


def _speak(origins: Origins) -> Output:
    pieces = _client(origins).text_to_speech.convert(
        default("elevenlabs", "speech", "voice"),
        text=PROMPT, model_id="eleven_multilingual_v2", language_code="fr", seed=7, output_format="mp3_44100_128",
    )  # fmt: skip
    return [b"".join(pieces)]


def _transcribe(origins: Origins) -> Output:
    reply: Any = _client(origins).speech_to_text.convert(
        model_id=default("elevenlabs", "transcribe"), file=("a.mp3", MP3, "audio/mpeg"), language_code="fr"
    )
    return str(reply.text)


def _clone(origins: Origins) -> Output:
    files = [("a.mp3", MP3, "audio/mpeg"), ("b.mp3", _SECOND_MP3, "audio/mpeg")]
    return str(_client(origins).voices.ivc.create(name="Zoë", description=PROMPT, files=files).voice_id)


def _without_unset_fields(sent: Sent) -> None:
    """The SDK writes a JSON field that it was not given as the text null."""
    sent.body = {name: values for name, values in sent.body.items() if values != ["null"]}


_TRANSCRIPT = {"language_code": "fr", "language_probability": 1, "text": "un café", "words": []}
_scenario = partial(Scenario, style="elevenlabs", sdk=pinned("elevenlabs"), tidy=_without_unset_fields)
SCENARIOS = [
    _scenario(
        "text",
        verb="speech",
        theirs=_speak,
        output=[MP3],
        args={
            "text": PROMPT,
            "model": "eleven_multilingual_v2",
            "language": "fr",
            "seed": 7,
            "format": "mp3_44100_128",
        },
        routes={"submit": route("POST", "/v1/text-to-speech/*", MP3)},
    ),
    _scenario(
        "file",
        verb="transcribe",
        args={"audio": MP3, "language": "fr"},
        theirs=_transcribe,
        output="un café",
        routes={"submit": route("POST", "/v1/speech-to-text", _TRANSCRIPT)},
    ),
    _scenario(
        "files",
        verb="cloneVoice",
        theirs=_clone,
        output="v1",
        args={"name": "Zoë", "description": PROMPT, "samples": [MP3, _SECOND_MP3]},
        routes={
            "submit": route("POST", "/v1/voices/add", {"voice_id": "v1", "requires_verification": False})
        },
    ),
]
