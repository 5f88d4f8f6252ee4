"""Judges a call's answer: its result or error on either face, its progress and its events."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from mediaconform.specs.capabilities import with_needs

from ..casefile.call import Call, Outcome
from ..casefile.case import Face, JsonObject
from .evidence import Answer
from .matching import ABSENT, Problem, differences, field_differences, is_matcher, mismatch

_KIND_OF_FILE_TYPE = {"file": "video"}


def judge_answer(
    call: Call, styles: list[Any], needs: Iterable[str], face: Face, answer: Answer | None
) -> Iterator[Problem]:
    expected = call.expected
    if answer is None or expected.outcome == "killed":
        if answer is not None:
            yield {"where": "the answer", "message": "came before the adapter could be killed"}
        elif expected.outcome != "killed":
            yield {"where": "the answer", "message": "never came: the case killed it"}
        return
    outcome: Outcome | None = expected.outcome
    value = expected.value
    if face == "tool" and call.op == "generate":
        outcome, value = expected_on_tool_face(call, styles)
        if expected.tool_result is None and may_have_paid_note(needs):
            answer = replace(answer, result=_without_paid_note(answer.result))
    if outcome == "result" and answer.error is not None:
        yield mismatch("the call", value, answer.error, "failed, but should have a result")
    elif outcome == "result":
        yield from differences(value, answer.result, "result")
    elif outcome == "error" and answer.error is None:
        yield mismatch("the call", value, answer.result, "has a result, but should fail")
    elif outcome == "error" and answer.error is not None:
        yield from field_differences(_error_fields(value), answer.error, "error")
    if expected.progress is not None:
        wanted = [_progress_entry(call, entry) for entry in expected.progress]
        yield from differences(wanted, answer.progress, "progress")


def may_have_paid_note(needs: Iterable[str]) -> bool:
    return bool({"recovery", "download"} & {*with_needs(needs)})


def _without_paid_note(result: Any) -> Any:
    """Only a case that gives its `tool` result judges the note and the parts of the PAID rules."""
    if not (isinstance(result, dict) and result.get("isError") and isinstance(result.get("output"), str)):
        return result
    judged = {key: value for key, value in result.items() if key != "parts"}
    return {**judged, "output": result["output"].partition("\nThis call may have been paid for.")[0]}


def judge_events(expected: Any, events: list[JsonObject]) -> Iterator[Problem]:
    """`atMs` is ours, not the port's, and so counts only where the case lists it."""
    yield from differences(_with_any_time(expected), events, "events")


def _with_any_time(expected: Any) -> Any:
    if isinstance(expected, list):
        return [_with_any_time(item) for item in expected]
    if is_matcher(expected):
        return {name: _with_any_time(of) if isinstance(of, list) else of for name, of in expected.items()}
    return {"atMs": {"$any": True}, **expected} if isinstance(expected, dict) else expected


def expected_on_tool_face(call: Call, styles: list[Any]) -> tuple[Outcome | None, Any]:
    expected = call.expected
    if expected.tool_result is not None:
        return "result", expected.tool_result
    if expected.outcome == "result":
        return "result", _tool_success(call.verb, expected.value)
    if expected.outcome != "error":
        return expected.outcome, expected.value
    error = _error_fields(expected.value)
    if error.get("code") in ("cancelled", "invalid_style"):
        return "error", error
    if not any(isinstance(style, dict) and call.verb in style.get("verbs", ()) for style in styles):
        return "error", {"message": {"$any": True}}
    return "result", {"isError": True, "output": error.get("message", {"$matches": r"\S"})}


def _tool_success(verb: str | None, result: Any) -> Any:
    files = result.get("files") if isinstance(result, dict) else None
    if not isinstance(files, list):
        return {"$includes": {"isError": False}}
    metadata = {"source": "media", "verb": verb} | {
        key: result[key] for key in ("jobId", "status", "unread") if key in result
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


def _progress_entry(call: Call, entry: str | JsonObject) -> JsonObject:
    if not isinstance(entry, str):
        return entry
    result = call.expected.value if call.expected.outcome == "result" else None
    job_id = result.get("jobId", ABSENT) if isinstance(result, dict) else ABSENT
    return {
        "verb": call.verb or {"$any": True},
        "jobId": {"$matches": "(?s)."} if job_id is ABSENT else job_id,
        "status": entry,
    }
