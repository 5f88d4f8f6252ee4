"""Writes a case out whole, in the plainest form that means the same."""

import itertools
import json
from typing import Any

from mediaconform.fake_server import content
from mediaconform.fake_server.templates import GENERATORS

from ..casefile.call import Call
from ..casefile.case import TOOL_NAMES, Case, JsonObject
from ..judge.outcome import expected_on_tool_face, may_have_paid_note
from .features import PLACEHOLDER, is_generated
from .walking import values_in

# Larger content stays a description, or a few cases would make up most of the file.
MAX_WRITTEN_OUT_BYTES = 16 * 1024


def flattened(case: Case) -> JsonObject:
    styles = _written_out(case.styles)
    calls = [_plain_call(_written_out(call), case, styles) for call in case.calls]
    entry: JsonObject = {"name": case.id}
    optional = {
        "requirements": list(case.requirements),
        "needs": list(case.needs) if case.needs != ("core",) else None,
        "note": case.note,
        "source": case.source,
        "faces": list(case.faces) if _must_name_faces(case) else None,
        "files": case.files,
        "down": list(case.down),
        "slow": case.slow,
        "realTime": case.real_time,
    }
    entry |= {key: value for key, value in optional.items() if value}
    if len(styles) == 1:
        entry["style"] = styles[0]
    elif styles or any(call["op"] in ("generate", "tools") for call in case.calls):
        entry["styles"] = styles
    return entry | ({**calls[0], **entry} if len(calls) == 1 else {"calls": calls})


def _must_name_faces(case: Case) -> bool:
    generates = any(call["op"] == "generate" and not call.get("styleError") for call in case.calls)
    return generates and len(case.faces) == 1


def _plain_call(call: JsonObject, case: Case, styles: list[Any]) -> JsonObject:
    if isinstance(error := call.get("error"), dict) and list(error) == ["message"]:
        call["error"] = error["message"] if isinstance(error["message"], str) else error
    if "expectProgress" in call:
        call["expectProgress"] = [_plain_progress(entry, call) for entry in call["expectProgress"]]
    if "script" in call:
        call["script"] = [_plain_reply(reply, case) for reply in call["script"]]
    if not call["env"]:
        del call["env"]
    if call["op"] == "generate":
        del call["op"]
        call.setdefault("args", {})
        call.setdefault("script", [])
        if "tool" in case.faces and (tool := _tool_result(call, case, styles)):
            call["tool"] = {"name": TOOL_NAMES[call["verb"]], **tool}
    return call


def _tool_result(call: JsonObject, case: Case, styles: list[Any]) -> JsonObject | None:
    """None where the tool gives no result, or where the result is known only once the case runs."""
    if "tool" in call:
        return dict(call["tool"])
    if "error" in call and may_have_paid_note(case.needs):
        return None
    if any(is_generated(value) for _, value in values_in([call.get("result"), call.get("error")])):
        return None
    outcome, value = expected_on_tool_face(Call.read({"op": "generate", **call}), styles)
    return value if outcome == "result" else None


def _plain_progress(entry: Any, call: JsonObject) -> Any:
    result = call.get("result")
    if not (isinstance(entry, dict) and isinstance(entry.get("status"), str) and isinstance(result, dict)):
        return entry
    implied = {"verb": call.get("verb"), "jobId": result.get("jobId"), "status": entry["status"]}
    return entry["status"] if entry == implied else entry


def _plain_reply(reply: JsonObject, case: Case) -> JsonObject:
    # An empty rawBody is labelled as text, and only a download looks at a reply's label.
    bodiless = reply.keys() <= {"status", "headers", "note"} and "download" not in case.needs
    return {"status": 200, **reply, **({"rawBody": ""} if bodiless else {})}


def _written_out(value: Any) -> Any:
    """A copy, with the generated values that are small, and the same in every run, in their place."""
    return json.loads(json.dumps(value), object_hook=_generate)


def _generate(found: JsonObject) -> Any:
    if not is_generated(found) or "$from" in found:
        return found
    ((name, described),) = found.items()
    if PLACEHOLDER.search(json.dumps(described)) or any(
        is_generated(each) for _, each in values_in(described)
    ):
        return found
    sizes = itertools.accumulate(map(len, content.pieces(described)))
    if name in ("$text", "$base64") and any(size > MAX_WRITTEN_OUT_BYTES for size in sizes):
        return found
    value = GENERATORS[name](described)
    return found if PLACEHOLDER.search(str(value)) else value
