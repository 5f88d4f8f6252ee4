"""What a native replayer must understand, beyond the plain format, to run an exported case."""

import re
from collections.abc import Iterator
from typing import Any

from mediaconform.fake_server.templates import GENERATORS

from ..casefile.case import JsonObject
from ..judge.matching import is_matcher
from .walking import values_in

PLACEHOLDER = re.compile(r"\{(server|cdn|stranger|dir|state)\}")

_PLAIN_CASE = {
    *("name", "requirements", "needs", "source", "faces", "slow", "style", "env", "verb", "args", "script"),
    *("result", "error", "tool", "styleError", "expectRequests", "expectHeaders", "expectProgress"),
}
_PLAIN_REPLY = {"status", "headers", "body", "rawBody"}
_PLAIN_REQUEST = {"method", "path", "body"}
_TYPES_OF_KINDS = (("image", "image/png"), ("file", "video/mp4"), ("audio", "audio/mpeg"))  # RESULT-7
_ONLY_TEXT = "{cdn} or {stranger}"
_EXPECTATIONS = ("result", "error", "tool", "routes", "expect")

# Any other feature is a key of the case format, and is named after it.
_MEANINGS = {
    "placeholders": "Replace {server}, {cdn} and {stranger} in every string of the case, each by a different "
    "http://127.0.0.1:PORT. Unless the case also has `origins`, only {server} needs a listener.",
    "origins": "Listen on {cdn} and {stranger} too. All origins share one script and one list of requests.",
    "folders": "Replace {dir} and {state} in every string, each by a new empty folder.",
    "bigIntegers": "The case has whole numbers beyond 2^53. Read it with a parser that keeps every digit.",
    "matchers": 'An expectation holds a matcher, such as {"$startsWith": text}.',
    "generated": 'A value is described and not written out, such as {"$text": content}.',
    "errorFields": "`error` is an object. Compare each field that it lists.",
    "progressObjects": "`expectProgress` holds whole {verb, jobId, status} objects.",
    "absentHeaders": "A header's value is null: it must not be sent.",
    "trial": "A case of the sweep, which `mediaconform run` knows by its name. Skip it.",
    "toolOnly": "Run the case on the tool face alone.",
    "clock": "Give the engine a virtual clock that starts at 0. Times are exact.",
    "styles": "Make the engine from this ordered list of styles.",
    "calls": "Make these calls in a row on one engine, each with its own script and expectations.",
    "down": "These origins refuse connections.",
    "routes": "A request that matches a route gets that route's next reply, and not the script's.",
    "op.tools": "In place of a call, compare the engine's list of tools with `result`.",
    "options.providerOptions": "Pass this object to the function.",
    "options.cancelAfterProgress": "Cancel the call inside the Nth progress callback.",
    "reply.bytes": 'The reply\'s body is described as content, such as {"hex": digits}.',
    "reply.interim": "Send this 1xx status, with no headers, before the reply.",
    "reply.stallMs": "Wait this long before the reply.",
    "reply.fault": "After reading the request, `close` the connection, `reset` it, or `hang`.",
    "reply.afterBytes": "The fault comes after the headers and this much of the body.",
    "reply.drip": "Send the body `bytes` at a time, with `everyMs` between the pieces.",
    "reply.framing": "Send the body `chunked`, or end it with a `close` of the connection.",
    "request.headers": "This request must have these header values.",
    "request.origin": "This request must go to that origin.",
    "request.atMs": "This request must arrive at this time; in real time, no sooner.",
    "expectElapsedMs": "The call must end at this time; in real time, no sooner.",
    "expectNoOverlap": "No request may arrive while another is being answered.",
}


def meaning(feature: str) -> str:
    where = "its capability's spec" if feature.startswith(("op.", "options.")) else "specs/case-format.md"
    return _MEANINGS.get(feature, f"See `{feature.rpartition('.')[2]}` in {where}.")


def is_generated(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and next(iter(value)) in (*GENERATORS, "$from")


def features_of(entry: JsonObject) -> list[str]:
    """`entry` is a flattened case. With no feature, it is in the plain format."""
    found = set(_in_values(entry))
    for call in (entry, *entry.get("calls", ())):
        found.update(_in_keys(call))
    if "clock" in entry.get("needs", ()):
        found.add("clock")
    if _ONLY_TEXT in found:
        found.remove(_ONLY_TEXT)
        if "download" in entry.get("needs", ()):
            found.add("origins")
        if "origins" in found or _needs_real_urls(entry):
            found.add("placeholders")
    if entry.get("faces") == ["tool"]:
        found.add("toolOnly")
    return sorted(found)


def _needs_real_urls(entry: JsonObject) -> bool:
    """`core` passes a URL on as text, and reads it only for its extension. So "{cdn}/fox.png" can stay as it is
    wherever the extension and the kind give the same type, and the case is not about that type."""
    if set(entry.get("needs", ())) - {"core", "clock"}:
        return True
    files = [value for _, value in values_in(entry) if isinstance(value, dict) and "mimeType" in value]
    about_urls = any(id.startswith("MIME-") or id == "RESULT-5" for id in entry.get("requirements", ()))
    return about_urls or any((file.get("type"), file["mimeType"]) not in _TYPES_OF_KINDS for file in files)


def _in_keys(call: JsonObject) -> Iterator[str]:
    yield from _beyond(call, _PLAIN_CASE | {"op", "options"})
    yield from _beyond(call.get("options", {}), set(), "options.")
    if "op" in call:
        yield f"op.{call['op']}"
    routed = [reply for route in call.get("routes", ()) for reply in route["replies"]]
    for reply in (*call.get("script", ()), *routed):
        yield from _beyond(reply, _PLAIN_REPLY, "reply.")
    for request in call.get("expectRequests", ()):
        yield from _beyond(request, _PLAIN_REQUEST, "request.")
    if isinstance(call.get("error"), dict) and not is_matcher(call["error"]):
        yield "errorFields"
    if any(isinstance(entry, dict) for entry in call.get("expectProgress", ())):
        yield "progressObjects"


def _beyond(found: JsonObject, plain: set[str], prefix: str = "") -> Iterator[str]:
    return (prefix + key for key in found if key not in plain and key != "note" and key[:1] != "_")


def _in_values(entry: JsonObject) -> Iterator[str]:
    for location, value in values_in({key: item for key, item in entry.items() if key != "note"}):
        steps = [step for step in location if isinstance(step, str) and step != "calls"]
        if isinstance(value, str):
            yield from _in_text(value, steps)
        elif isinstance(value, int) and abs(value) > 2**53:
            yield "bigIntegers"
        elif value is None and steps[-2:-1] in (["headers"], ["expectHeaders"]):
            yield "absentHeaders"
        elif is_generated(value):
            yield "generated"
        elif is_matcher(value) and steps[0].startswith(_EXPECTATIONS):
            yield "matchers"


def _in_text(text: str, steps: list[str]) -> Iterator[str]:
    is_address = steps in (["style", "baseUrl"], ["styles", "baseUrl"]) or steps[:2] == ["script", "headers"]
    if steps[-1] == "origin" and text in ("cdn", "stranger"):
        yield "origins"
    for name in PLACEHOLDER.findall(text):
        if name in ("dir", "state"):
            yield "folders"
        elif GENERATORS.keys() & steps:
            yield "placeholders"
        elif name != "server":
            yield from (_ONLY_TEXT, "origins") if is_address else (_ONLY_TEXT,)
        elif not is_address:
            yield "placeholders"
