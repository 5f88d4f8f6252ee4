"""The tool's arguments. The validator, the tool's schema and the manual all come from this one table."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core import values
from ..core.errors import MediaError
from ..core.values import JsonObject
from ..core.verbs import object_schema
from ..safety.arguments import NOT_JSON, problem_with
from ..safety.caps import MAX_NESTING, nests_too_deeply

TOOL_NAME = "image_generate"
BLANKS = " \t\r\n"
MIN_EDGE, MAX_EDGE = 16, 8192
_SIZE = re.compile(r"([1-9][0-9]{1,3})x([1-9][0-9]{1,3})")
_USE_THE_VERB = "To edit, call the image verb with input files"


class ArgumentError(MediaError):
    def __init__(self, argument: str, problem: str) -> None:
        super().__init__("invalid_argument", f'{TOOL_NAME}: argument "{argument}" {problem}')
        self.details["argument"] = argument


@dataclass(frozen=True)
class Argument:
    name: str
    type: str | None  # None if the whole argument is reserved
    description: str
    default: Any = None
    required: bool = False
    choices: Sequence[str] = ()
    range: tuple[int, int] | None = None
    reserved: Any = None  # a value that is kept for later
    instead: str = ""  # what to do in place of what is reserved

    def schema(self) -> JsonObject:
        schema: JsonObject = {"type": self.type, "description": self.description}
        if self.choices:
            schema["enum"] = list(self.choices)
        if self.range:
            schema["minimum"], schema["maximum"] = self.range
        return schema if self.default is None else schema | {"default": self.default}

    def problem_with(self, value: Any) -> str | None:
        if self.type is None:
            return f"is reserved. {self.instead}"
        if self.reserved is not None and values.equal(value, self.reserved):
            return f"is {json.dumps(value)}, which is reserved. {self.instead}"
        if problem := problem_with(value, self.schema()):
            return problem
        if (self.required or self.name == "model") and not value.strip(BLANKS):
            return "must not be blank"
        if self.name == "output_dir" and "\0" in value:
            return "must not hold a NUL character"
        if self.name == "size" and value != "auto" and not _is_size(value):
            return f"must be auto, or WIDTHxHEIGHT with each edge from {MIN_EDGE} to {MAX_EDGE}"
        return None


_RATIOS = ("1:1", "16:9", "9:16", "4:3", "3:4", "3:2", "2:3", "21:9")
ARGUMENTS = (
    Argument("provider", "string", "Who draws. By default the model's name decides."),
    Argument("model", "string", "The provider's name for a model. Each provider has a default."),
    Argument("prompt", "string", "What to show.", required=True),
    Argument(
        "mode", "string", "What to do.", "generate", choices=["generate"], reserved="edit", instead=_USE_THE_VERB
    ),
    Argument("n", "integer", "How many images.", 1, range=(1, 10)),
    Argument("aspect_ratio", "string", "Width to height. An exact size wins over it.", choices=_RATIOS),
    Argument("size", "string", f"auto, or WIDTHxHEIGHT with each edge from {MIN_EDGE} to {MAX_EDGE}.", "auto"),
    Argument("quality", "string", "Effort and price.", "auto", choices=("auto", "low", "medium", "high", "ultra")),
    Argument("format", "string", "The format to ask for.", "png", choices=("png", "jpeg", "jpg", "webp")),
    Argument("compression", "integer", "The compression level, for jpeg and webp.", range=(0, 100)),
    Argument("background", "string", "jpeg is never transparent.", "auto", choices=("auto", "transparent", "opaque")),
    Argument("seed", "integer", "Repeats a result, where the provider can.", range=(-(2**63), 2**63 - 1)),
    Argument("reference_images", None, "Images to start from.", instead=_USE_THE_VERB),
    Argument("provider_options", "object", "Settings that only one provider has."),
    Argument("output_dir", "string", "The folder for the files. It is made if need be.", required=True),
    Argument("filename_prefix", "string", "How names start. By default metadata.page_slug, or else image."),
    Argument("save", "boolean", "Images are always saved.", True, reserved=False, instead="Leave it out"),
    Argument("manifest", "boolean", "Whether to write a manifest beside the images.", True),
    Argument("metadata", "object", "Anything. It is repeated with each image and in the manifest."),
    Argument("timeout_ms", "integer", "The time for each request. The provider has a default.", range=(1000, 600_000)),
    Argument("debug", "boolean", "Whether to add the provider's reply, without its images.", False),
)  # fmt: skip
DEFAULTS = {argument.name: argument.default for argument in ARGUMENTS}
_RESERVED_NAMES = dict.fromkeys(("image", "images", "mask"), _USE_THE_VERB) | {"stream": "Images come whole"}


def table_for(providers: Sequence[str]) -> dict[str, Argument]:
    return {row.name: replace(row, choices=providers) if row.name == "provider" else row for row in ARGUMENTS}


def input_schema(table: Mapping[str, Argument]) -> JsonObject:
    properties = {name: row.schema() for name, row in table.items() if row.type}
    required = [name for name, row in table.items() if row.required]
    return object_schema(properties, required, additionalProperties=False)


def mistakes_in(args: Mapping[str, Any], table: Mapping[str, Argument]) -> Iterator[ArgumentError]:
    """Every mistake that can be seen without knowing the provider."""
    for name, row in table.items():
        if name in args and (problem := _problem(row, args[name])):
            yield ArgumentError(name, problem)
        elif name not in args and row.required:
            yield ArgumentError(name, "is required")
    for name in sorted(args.keys() - table.keys()):
        if name in _RESERVED_NAMES:
            yield ArgumentError(name, f"is reserved. {_RESERVED_NAMES[name]}")
        else:
            known = difflib.get_close_matches(name, table, 1) or [key for key in table if table[key].type]
            yield ArgumentError(name, f"is unknown. Use {', '.join(known)}")
    if args.get("background") == "transparent" and args.get("format") in ("jpeg", "jpg"):
        yield ArgumentError("background", "cannot be transparent in a jpeg. Use png or webp")


def as_json(value: Any) -> Any:
    """A private copy, in which 5.0 is 5. Raises if the value is not JSON, or not Unicode."""
    return values.parse(json.dumps(value, ensure_ascii=False, allow_nan=False).encode().decode())


def edges_of(size: str) -> tuple[int, int]:
    width, height = size.split("x")
    return int(width), int(height)


def _problem(row: Argument, value: Any) -> str | None:
    try:
        value = as_json(value)
    except (TypeError, ValueError, RecursionError):
        return NOT_JSON
    return f"nests over {MAX_NESTING} levels deep" if nests_too_deeply(value) else row.problem_with(value)


def _is_size(text: str) -> bool:
    return bool(_SIZE.fullmatch(text)) and all(MIN_EDGE <= edge <= MAX_EDGE for edge in edges_of(text))
