"""The two tools: their schemas, and how their arguments become those of a style's verb. No I/O."""

from collections.abc import Sequence
from typing import Any, TypeVar

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError

from ..core.style import Frozen
from ..core.values import JsonObject
from ..core.verbs import object_schema
from ..safety.arguments import problem_with
from ..style import Style, document_faults
from ..wire.entry import WireEntry
from ..wire.inputs import input_file
from ..wire.templates import Files
from .outcomes import Failure

T = TypeVar("T")
TEXT_ONLY, NEWEST = VERSIONS = ("1.0.0", "1.1.0")
SCOPES = ("media.generate", "artifact.write")
REFERENCES = "reference_image_ids"
_MEDIA_TYPES = {"image": "image/png", "video": "video/mp4"}
_UUID = "^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$"


class GovernedTool(Frozen):
    def __init__(self, style: Style, verb: str, rules: JsonObject) -> None:
        references = rules["references"]
        self.verb = verb
        self.name = f"{verb}.generate"
        self.media_type = _MEDIA_TYPES[verb]
        self.entry = _checked_entry(style, verb, references["params"])
        self.service = style.routes[verb].service
        self.sizes: tuple[str, ...] = tuple(rules["sizes"])
        self.durations: tuple[int, ...] = tuple(rules.get("durations", ()))
        self.seed: int = rules["seed"]
        self.max_bytes: int = rules["maxBytes"]
        self.timeout_ms: int = rules["timeoutMs"]
        self.reference_params: tuple[str, ...] = tuple(references["params"])
        self.max_references: int = references["maxCount"]
        self.max_reference_bytes: int = references["maxBytes"]
        self.max_total_reference_bytes: int = references["maxTotalBytes"]

    def definition(self, version: str) -> JsonObject:
        return {
            "name": self.name,
            "version": version,
            "description": f"Make one {self.verb} and attach it to the reply. It costs money, and needs approval.",
            "inputSchema": self._input_schema(version),
            "scopes": list(SCOPES),
            "effect": "EXTERNAL_WRITE",
            "risk": "HIGH",
            "idempotency": "NON_IDEMPOTENT",
            "parallel": False,
            "outputTrust": "EXTERNAL_UNTRUSTED",
        }

    def _input_schema(self, version: str) -> JsonObject:
        properties: JsonObject = {
            "prompt": {"type": "string", "minLength": 1, "maxLength": 8000, "pattern": r"\S"},
            "size": {"type": "string", "enum": list(self.sizes), "default": self.sizes[0]},
            "seed": {"type": "integer", "minimum": 0, "maximum": 2**31 - 1, "default": self.seed},
        }
        if durations := self.durations:
            seconds = {"type": "integer", "enum": [*durations], "default": durations[0]}
            properties["duration_seconds"] = seconds
        if version != TEXT_ONLY:
            order = "first frame, then last" if self.verb == "video" else 'the prompt\'s "image 1" and so on'
            properties[REFERENCES] = {
                "type": "array",
                "items": {"type": "string", "pattern": _UUID},
                "maxItems": self.max_references,
                "description": f"Artifact ids of images in this conversation, in order: {order}.",
            }
        return object_schema(properties, ["prompt"], additionalProperties=False)

    def checked(self, args: Any, version: str) -> JsonObject:
        """The arguments with their defaults."""
        input_schema = self._input_schema(version)
        if problem_with(args, input_schema):
            raise Failure("tool.arguments_invalid")
        properties = input_schema["properties"]
        filled = {name: rule["default"] for name, rule in properties.items() if "default" in rule} | args
        return {name: int(value) if isinstance(value, float) else value for name, value in filled.items()}

    def verb_arguments(self, arguments: JsonObject) -> JsonObject:
        width, height = map(int, arguments["size"].split("x"))
        named = {"prompt": arguments["prompt"], "width": width, "height": height, "seed": arguments["seed"]}
        if self.durations:
            named["seconds"] = arguments["duration_seconds"]
        return named | self._by_parameter(arguments.get(REFERENCES, ()))

    def input_files(self, references: Sequence[tuple[str, bytes]]) -> dict[str, Files]:
        return {
            name: Files(input_file(self.entry, name, index, *each) for index, each in enumerate(share))
            for name, share in self._by_parameter(references).items()
        }

    def _by_parameter(self, references: Sequence[T]) -> dict[str, list[T]]:
        """One reference for each parameter in turn, and the rest for the last."""
        params = self.reference_params
        shares: dict[str, list[T]] = {}
        for index, reference in enumerate(references):
            shares.setdefault(params[min(index, len(params) - 1)], []).append(reference)
        return shares


def tools_of(styles: Sequence[Style]) -> dict[str, GovernedTool]:
    """Each tool, on the first style that governs its verb."""
    tools: dict[str, GovernedTool] = {}
    with document_faults():
        for style in styles:
            governed = style.document.get("governed", {})
            schema.check("governed", governed, "", ("governed",))
            for verb in sorted(_MEDIA_TYPES.keys() & governed.keys()):
                tool = GovernedTool(style, verb, governed[verb])
                tools.setdefault(tool.name, tool)
    return dict(sorted(tools.items()))


def _checked_entry(style: Style, verb: str, reference_params: Sequence[str]) -> WireEntry:
    entry, at = style.wire_entry(verb), ("governed", verb)
    if not entry or entry.is_async or not entry.start_gives_the_file:
        next_step = 'Make it a sync wire entry with "output": {"body": true} and no result step'
        raise DocumentError("", at, f"verbs.{verb} does not answer its start with the file", next_step)
    for name in ("prompt", "width", "height", "seed", *(["seconds"] if verb == "video" else [])):
        if name not in entry.params:
            raise DocumentError("", at, f'verbs.{verb} has no parameter "{name}"', "Add it")
    for name in reference_params:
        if name not in entry.params or entry.params[name].file not in ("dataUri", "base64", "part"):
            next_step = "Name a parameter whose file is dataUri, base64 or part"
            raise DocumentError("", (*at, "references"), f'"{name}" takes no inline file', next_step)
    return entry
