"""Judges a call's answer: its result or error on either face, its progress and its events."""

from collections.abc import Iterator
from typing import Any

from ..casefile.case import Face, JsonObject
from .matching import ABSENT, Problem, differences, field_differences, is_matcher, mismatch

_KIND_OF_FILE_TYPE = {"file": "video"}


def judge_answer(
    call: JsonObject, styles: list[Any], face: Face, answer: JsonObject | None
) -> Iterator[Problem]:
    if answer is None or "killed" in call:
        if (answer is None) != ("killed" in call):
            message = (
                "came before the adapter could be killed" if answer else "never came: the case killed it"
            )
            yield {"where": "the answer", "message": message}
        return
    expected = expected_on_tool_face(call, styles) if face == "tool" and call["op"] == "generate" else call
    if "result" in expected:
        if "error" in answer:
            yield mismatch(
                "the call", expected["result"], answer["error"], "failed, but should have a result"
            )
        else:
            yield from differences(expected["result"], answer["result"], "result")
    elif "error" in expected:
        if "result" in answer:
            yield mismatch("the call", expected["error"], answer["result"], "has a result, but should fail")
        else:
            yield from field_differences(_error_fields(expected["error"]), answer["error"], "error")
    if "expectProgress" in call:
        wanted = [_progress_entry(call, entry) for entry in call["expectProgress"]]
        yield from differences(wanted, answer.get("progress") or [], "progress")


def judge_events(expected: Any, events: list[JsonObject]) -> Iterator[Problem]:
    """`atMs` is ours, not the port's, and so counts only where the case lists it."""
    yield from differences(_with_any_time(expected), events, "events")


def _with_any_time(expected: Any) -> Any:
    if isinstance(expected, list):
        return [_with_any_time(item) for item in expected]
    if is_matcher(expected):
        return {name: _with_any_time(of) if isinstance(of, list) else of for name, of in expected.items()}
    return {"atMs": {"$any": True}, **expected} if isinstance(expected, dict) else expected


def expected_on_tool_face(call: JsonObject, styles: list[Any]) -> JsonObject:
    if "tool" in call:
        return {"result": {key: value for key, value in call["tool"].items() if key != "name"}}
    if "result" in call:
        return {"result": _tool_success(call["verb"], call["result"])}
    if "error" not in call:
        return {}
    error = _error_fields(call["error"])
    if error.get("code") in ("cancelled", "invalid_style"):
        return {"error": error}
    if not any(isinstance(style, dict) and call["verb"] in style.get("verbs", ()) for style in styles):
        return {"error": {"message": {"$any": True}}}
    return {"result": {"isError": True, "output": error.get("message", {"$matches": r"\S"})}}


def _tool_success(verb: str, result: Any) -> Any:
    files = result.get("files") if isinstance(result, dict) else None
    if not isinstance(files, list):
        return {"$includes": {"isError": False}}
    metadata = {"source": "media", "verb": verb} | {
        key: result[key] for key in ("jobId", "status") if key in result
    }
    if not files:
        return {"isError": False, "output": result.get("text"), "metadata": metadata}
    places = [_place_of(file) if isinstance(file, dict) else None for file in files]
    output: Any = {"$matches": r"\S"}
    if all(isinstance(place, str) for place in places) and isinstance(file_type := files[0].get("type"), str):
        output = f"{_KIND_OF_FILE_TYPE.get(file_type, file_type)} ready: " + "\n".join(map(str, places))
    return {"isError": False, "output": output, "parts": files, "metadata": metadata}


def _place_of(file: JsonObject) -> Any:
    if "data" in file and isinstance(file.get("mimeType"), str):
        return f"[inline {file['mimeType']}]"
    return file.get("path", file.get("url"))


def _error_fields(error: str | JsonObject) -> JsonObject:
    return error if isinstance(error, dict) and not is_matcher(error) else {"message": error}


def _progress_entry(call: JsonObject, entry: str | JsonObject) -> JsonObject:
    if not isinstance(entry, str):
        return entry
    result = call.get("result")
    job_id = result.get("jobId", ABSENT) if isinstance(result, dict) else ABSENT
    return {
        "verb": call.get("verb", {"$any": True}),
        "jobId": {"$matches": "(?s)."} if job_id is ABSENT else job_id,
        "status": entry,
    }
