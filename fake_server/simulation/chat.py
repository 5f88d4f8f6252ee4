"""What a language model would do next: call the tool that makes media once, and then repeat its result."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

PROMPT = "a red fox"
_WORDS_WITH_NO_RESULT = "A red fox sits in the snow."
_MEDIA = re.compile(r"image|img|picture|photo|video|speech|audio|voice|music|sound|tts|dall.?e")
_MAKES = re.compile(r"generat|(?<!with)draw|paint|render|creat|make|synthes|speak|animat|text.?to|2img")
_MAKES_ALONE = re.compile(r"generat|(?<!with)draw|paint|speak")
_ONLY_LOOKS = re.compile(
    r"(get|list|read|search|find|check|describe|analy[sz]e|cancel|delete|download|upload)"
)
_DEEPEST = 8  # a schema may refer to itself
_SAMPLES = {"boolean": False, "null": None}
_FORMATS = {"uri": "https://example.com/fox.png", "date": "2030-01-01", "date-time": "2030-01-01T00:00:00Z"}


def next_turn(body: Any) -> dict[str, Any]:
    """Either `text`, or `tool` with its `input`, which `arguments` has as JSON text."""
    body = _object(body)
    tools = sorted(filter(_fitness, _functions(body)), key=_fitness, reverse=True)
    results = list(_results(body, {tool["name"] for tool in tools}))
    if results or not tools or body.get("tool_choice") == "none":
        return {"text": f"The tool said: {_as_text(results[-1])}" if results else _WORDS_WITH_NO_RESULT}
    tool = tools[0]
    schema = _object(
        tool.get("parameters") or tool.get("parametersJsonSchema") or tool.get("parameters_json_schema")
    )
    arguments = _sample({**schema, "type": "object"}, schema, "", 0)
    return {"tool": tool["name"], "input": arguments, "arguments": json.dumps(arguments)}


def _functions(body: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    for tool in _objects(body.get("tools")):
        declared = tool.get("functionDeclarations") or tool.get("function_declarations")
        for function in _objects([tool, tool.get("function")]) + _objects(declared):
            if isinstance(function.get("name"), str):
                yield function


def _fitness(tool: Mapping[str, Any]) -> int:
    """0 if it makes no media. A name says more than a description."""
    name, description = tool["name"].lower(), str(tool.get("description") or "").lower()
    both = f"{name} {description}"
    if not (_MEDIA.search(both) or _MAKES_ALONE.search(both)):
        return 0
    if _ONLY_LOOKS.match(name) and not _MAKES.match(description):
        return 0
    return sum(2 * bool(words.search(name)) + bool(words.search(description)) for words in (_MEDIA, _MAKES))


def _results(body: Mapping[str, Any], names: set[str]) -> Iterator[Any]:
    """Of those tools, and of a call that the request does not show, since the provider may keep the history."""
    items = [item for key in ("messages", "input", "contents") for item in _objects(body.get(key))]
    called = {}
    for item in items:
        for call in [item, *_objects(item.get("tool_calls"))]:
            if name := _object(call.get("function", call)).get("name"):
                called[str(call.get("call_id") or call.get("id"))] = str(name)
        if item.get("role") == "tool" or item.get("type") == "function_call_output":
            name = called.get(str(item.get("tool_call_id") or item.get("call_id") or ""))
            if name is None or name in names or not names:
                yield item.get("content", item.get("output"))
        for part in _objects(item.get("parts")):
            if (answer := _object(part.get("functionResponse"))) and (
                str(answer.get("name")) in names or not names
            ):
                yield answer.get("response")


def _as_text(result: Any) -> str:
    texts = [str(part["text"]) for part in _objects(result) if "text" in part]
    return result if isinstance(result, str) else "\n".join(texts) or json.dumps(result)


def _sample(schema: Mapping[str, Any], root: Mapping[str, Any], name: str, depth: int) -> Any:
    if depth > _DEEPEST:
        return None
    if "$ref" in schema:
        for step in str(schema["$ref"]).split("/"):
            schema = root if step == "#" else _object(schema.get(step))
        return _sample(schema, root, name, depth + 1)
    if "const" in schema or schema.get("default") is not None:
        return schema.get("const", schema.get("default"))
    if isinstance(schema.get("enum"), list) and schema["enum"]:
        return schema["enum"][0]
    kinds = [kind.lower() for kind in _list(schema.get("type")) if isinstance(kind, str)]
    choices = _objects(schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"))
    # A strict schema requires every parameter, and lets one that is optional be null.
    if name != "prompt" and "null" in (*kinds, *(choice.get("type") for choice in choices)):
        return None
    if choices and "properties" not in schema:
        return _sample(choices[0], root, name, depth + 1)
    match kinds[0] if kinds else "object" if "properties" in schema else "string":
        case "object":
            known = _object(schema.get("properties"))
            wanted = [*map(str, _list(schema.get("required"))), *(known.keys() & {"prompt"})]
            return {key: _sample(_object(known.get(key)), root, key, depth + 1) for key in wanted}
        case "array":
            item = _sample(_object(schema.get("items")), root, name, depth + 1)
            return [item] * int(min(max(_number(schema, "minItems", 1), 1), 4))
        case "integer" | "number":
            least = max(_number(schema, "minimum", 1), _number(schema, "exclusiveMinimum", 0) + 1)
            return min(least, _number(schema, "maximum", least))
        case "string":
            text = _FORMATS.get(str(schema.get("format")), PROMPT)
            padded = text.ljust(int(min(_number(schema, "minLength", 0), 1000)), ".")
            return padded[: int(min(_number(schema, "maxLength", 1000), 1000))]
        case kind:
            return _SAMPLES.get(kind)


def _number(schema: Mapping[str, Any], key: str, otherwise: float) -> float:
    value = schema.get(key)
    return value if isinstance(value, int | float) and abs(value) < 2**53 else otherwise


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _object(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[Mapping[str, Any]]:
    return [item for item in _list(value) if isinstance(item, dict)]
