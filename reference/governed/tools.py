"""The two tools: their schemas, and how their arguments become those of a style's verb. No I/O."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import jsonschema_rs

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError

from ..core.errors import MediaError
from ..core.values import JsonObject
from ..safety.credentials import auth_key
from .outcomes import Failure

T = TypeVar("T")
TEXT_ONLY, NEWEST = VERSIONS = ("1.0.0", "1.1.0")
SCOPES = ("media.generate", "artifact.write")
REFERENCES = "reference_image_ids"
_OUTPUTS = {"image": ("image/png", "png"), "video": ("video/mp4", "mp4")}
_UUID = "^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$"


@dataclass(frozen=True)
class GovernedTool:
    verb: str
    style: JsonObject

    @property
    def name(self) -> str:
        return f"{self.verb}.generate"

    @property
    def rules(self) -> JsonObject:
        return dict(self.style["governed"][self.verb])

    @property
    def media_type(self) -> str:
        return _OUTPUTS[self.verb][0]

    def file_name(self, invocation_id: str) -> str:
        return f"generated-{invocation_id}.{_OUTPUTS[self.verb][1]}"

    def has_credential(self, env: Mapping[str, str]) -> bool:
        auth = self.style.get("auth")
        return bool(not auth or auth.get("optional") or auth_key(self.style, env))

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
        rules = self.rules
        properties: JsonObject = {
            "prompt": {"type": "string", "minLength": 1, "maxLength": 8000, "pattern": r"\S"},
            "size": {"type": "string", "enum": list(rules["sizes"]), "default": rules["sizes"][0]},
            "seed": {"type": "integer", "minimum": 0, "maximum": 2**31 - 1, "default": rules["seed"]},
        }
        if durations := rules.get("durations"):
            properties["duration_seconds"] = {
                "type": "integer",
                "enum": [*durations],
                "default": durations[0],
            }
        if version != TEXT_ONLY:
            order = "first frame, then last" if self.verb == "video" else 'the prompt\'s "image 1" and so on'
            properties[REFERENCES] = {
                "type": "array",
                "items": {"type": "string", "pattern": _UUID},
                "maxItems": rules["references"]["maxCount"],
                "description": f"Artifact ids of images in this conversation, in order: {order}.",
            }
        return {
            "type": "object",
            "properties": properties,
            "required": ["prompt"],
            "additionalProperties": False,
        }

    def checked(self, args: Any, version: str) -> JsonObject:
        """The arguments with their defaults."""
        input_schema = self._input_schema(version)
        try:
            jsonschema_rs.validate(input_schema, args)
        except ValueError:  # also what is not JSON or not Unicode
            raise Failure("tool.arguments_invalid") from None
        filled = {
            name: rule["default"] for name, rule in input_schema["properties"].items() if "default" in rule
        }
        return {
            name: int(value) if isinstance(value, float) else value for name, value in (filled | args).items()
        }

    def verb_arguments(self, arguments: JsonObject) -> JsonObject:
        width, height = map(int, arguments["size"].split("x"))
        named = {"prompt": arguments["prompt"], "width": width, "height": height, "seed": arguments["seed"]}
        return named | {"seconds": arguments.get("duration_seconds")}

    def by_parameter(self, references: Sequence[T]) -> dict[str, list[T]]:
        """One reference for each parameter in turn, and the rest for the last."""
        params = self.rules["references"]["params"]
        shares: dict[str, list[T]] = {}
        for index, reference in enumerate(references):
            shares.setdefault(params[min(index, len(params) - 1)], []).append(reference)
        return shares


def tools_of(styles: Sequence[JsonObject]) -> dict[str, GovernedTool]:
    """Each tool, on the first style that governs its verb."""
    try:
        found = [tool for style in styles for tool in _checked_tools(style)]
    except DocumentError as error:
        raise MediaError("invalid_style", f"style: {error}") from None
    return dict(sorted({tool.name: tool for tool in reversed(found)}.items()))


def _checked_tools(style: JsonObject) -> Iterator[GovernedTool]:
    governed = style.get("governed", {})
    schema.check("governed", governed, "", ("governed",))
    for verb in (verb for verb in _OUTPUTS if verb in governed):
        entry, at = style["verbs"].get(verb, {}), ("governed", verb)
        if entry.get("mode") != "sync" or "body" not in entry.get("output", ()) or "result" in entry:
            next_step = 'Make it a sync wire entry with "output": {"body": true} and no result step'
            raise DocumentError("", at, f"verbs.{verb} does not answer its start with the file", next_step)
        for name in ("prompt", "width", "height", "seed", *(["seconds"] if verb == "video" else [])):
            if name not in entry["params"]:
                raise DocumentError("", at, f'verbs.{verb} has no parameter "{name}"', "Add it")
        for name in governed[verb]["references"]["params"]:
            if entry["params"].get(name, {}).get("file") not in ("dataUri", "base64", "part"):
                next_step = "Name a parameter whose file is dataUri, base64 or part"
                raise DocumentError("", (*at, "references"), f'"{name}" takes no inline file', next_step)
        yield GovernedTool(verb, style)
