"""The six verbs and their arguments, in canonical order."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from .values import JsonObject


class Argument(NamedTuple):
    name: str
    type: Literal["string", "integer", "array"]
    description: str
    required: bool = False

    def schema(self) -> JsonObject:
        items = {"items": {"type": "string"}} if self.type == "array" else {}
        return {"type": self.type, **items, "description": self.description}


class Verb(NamedTuple):
    tool: str
    description: str
    arguments: tuple[Argument, ...]


_PROMPT = Argument("prompt", "string", "What to show.", required=True)
_RATIO = Argument("aspectRatio", "string", "Width to height, such as 16:9.")
_AUDIO = Argument("audio", "string", "The URL of the recording.", required=True)

VERBS = {
    "image": Verb(
        "generate_image",
        "Make an image from a description.",
        (
            _PROMPT,
            Argument("width", "integer", "Width in pixels."),
            Argument("height", "integer", "Height in pixels."),
            _RATIO,
            Argument("seed", "integer", "The same seed repeats a result, where the provider can."),
        ),
    ),
    "video": Verb(
        "generate_video",
        "Make a video from a description, and perhaps a first frame.",
        (
            _PROMPT,
            Argument("image", "string", "The URL of the first frame."),
            Argument("seconds", "integer", "Length in seconds."),
            _RATIO,
        ),
    ),
    "speech": Verb(
        "generate_speech",
        "Read a text aloud.",
        (
            Argument("text", "string", "The words to say.", required=True),
            Argument("voice", "string", "The provider's name or id for a voice."),
        ),
    ),
    "transcribe": Verb("transcribe_audio", "Write down the words in a recording.", (_AUDIO,)),
    "cloneVoice": Verb(
        "clone_voice",
        "Make a new voice from recordings of a speaker.",
        (
            Argument("name", "string", "A name for the new voice.", required=True),
            Argument("samples", "array", "The URLs of the recordings.", required=True),
        ),
    ),
    "talking": Verb(
        "talking_video",
        "Make a video of a portrait that speaks a recording.",
        (Argument("image", "string", "The URL of the portrait.", required=True), _AUDIO),
    ),
}


def input_schema(verb: str, accepted: Collection[str]) -> JsonObject:
    arguments = [argument for argument in VERBS[verb].arguments if argument.name in accepted]
    properties = {argument.name: argument.schema() for argument in arguments}
    return object_schema(properties, [argument.name for argument in arguments if argument.required])


def object_schema(properties: JsonObject, required: list[str], **more: object) -> JsonObject:
    return {"type": "object", "properties": properties, "required": required, **more}
