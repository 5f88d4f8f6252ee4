"""Turns what the reference did into a call's expectations, as far as the specs pin it. No I/O."""

import hashlib
import json
import re
from collections.abc import Collection
from typing import Any

from mediaconform.fake_server.script import Exchange

from ..casefile.case import Case, JsonObject
from ..judge.evidence import Evidence
from ..judge.matching import ABSENT, parse_json
from ..judge.traffic import form_parts

_ANY = {"$any": True}
_WORDED_CODES = ("provider_error", "job_failed", "no_result", "timeout")
_WORDED_REFUSALS = re.compile(
    r'media: no style supports ".*"|\w+: argument ".*" not supported by this style|style: empty path for argument ".*"',
    re.DOTALL,
)
_WORDED_ON_THE_WIRE = re.compile(r"HTTP \d+: |.* timed out after \d+ms$", re.DOTALL)
_LIBRARY_HEADERS = ("accept", "user-agent")


def expectations(case: Case, call: JsonObject, evidence: Evidence) -> JsonObject:
    answer = evidence.answer.to_json() if evidence.answer else {}
    pinned: JsonObject = {}
    if "error" in answer:
        pinned["error"] = _error(answer["error"], call, case.needs)
    else:
        pinned["result"] = _tools(answer["result"]) if call["op"] == "tools" else _result(answer["result"])
    if not case.styles:
        return pinned
    is_timed = "clock" in case.needs
    pinned["expectRequests"] = [
        _request(request, case) | ({"atMs": round(request.at_ms)} if is_timed else {})
        for request in evidence.requests
    ]
    if not ("error" in answer and '"queue"' in json.dumps(case.styles)):  # where it is left open
        pinned["expectProgress"] = answer.get("progress") or []
    if is_timed:
        pinned["expectElapsedMs"] = round(evidence.elapsed_ms)
    if "recovery" in case.needs:
        pinned["expectEvents"] = [event | {"atMs": round(event["atMs"])} for event in evidence.events]
    if "download" in case.needs:
        pinned["expectFiles"] = {
            name: {"untouched": True} if file.untouched else {"sha256": hashlib.sha256(file.data).hexdigest()}
            for name, file in evidence.files.items()
        }
    return pinned


def _error(error: JsonObject, call: JsonObject, needs: Collection[str]) -> JsonObject:
    if error["code"] == "cancelled" or "data" in call.get("input", ()) or call["op"] == "encodePng":
        return {"code": error["code"]}
    fields = ["code", "transient", "mayBeCharged"] if "safety" in needs else []
    fields += ["handle"] if "recovery" in needs else []
    fields += ["files", "unsaved"] if "unsaved" in error else []
    pinned = {name: error.get(name, {"$absent": True}) for name in fields}
    is_free = "wire" in needs and not _WORDED_ON_THE_WIRE.match(error["message"])
    return pinned | {"message": _ANY if is_free else _message(error, call)}


def _message(error: JsonObject, call: JsonObject) -> Any:
    code, message = error["code"], error["message"]
    if paths := [file["path"] for file in error.get("files", ())]:
        return {"$contains": paths}
    if "unsaved" in error:  # of a file's errors, only an HTTP error has a wording
        return {"$startsWith": message} if message.startswith("HTTP ") else _ANY
    if code in _WORDED_CODES or _WORDED_REFUSALS.fullmatch(message):
        return message
    if code == "transport" and "handle" not in error and "verb" in call:
        return {"$startsWith": f"{call['verb']}: "}
    names = call.get("_names", {}).get(code)
    return {"$contains": names} if names else _ANY


def _result(result: JsonObject) -> JsonObject:
    """The type of a string that has no host is left open."""
    files = [
        file | {"mimeType": _ANY} if file.get("url", "").startswith("data:") else file
        for file in result.get("files", ())
    ]
    unread = {"unread": {"$oneOf": [{"$absent": True}, _ANY]}} if "unread" in result else {}  # only a should
    return result | {"files": files} | unread if files else result


def _tools(value: Any) -> Any:
    if isinstance(value, list):
        return [_tools(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: {"$matches": r"\S"} if key == "description" else _tools(item) for key, item in value.items()}


def _request(request: Exchange, case: Case) -> JsonObject:
    pinned: JsonObject = {"method": request.method, "path": request.target}
    if request.origin != "server":
        pinned["origin"] = request.origin
    written: dict[str, str | None] = {"cookie": None} if "Set-Cookie" in json.dumps(case.calls) else {}
    for style in case.styles:
        written |= {name.lower(): value for name, value in style.get("headers", {}).items()}
        if "auth" in style:
            written.setdefault(style["auth"].get("header", "Authorization").lower(), None)
    if "wire" in case.needs:
        written["x-step"] = None
    headers: JsonObject = {}
    for name, value in written.items():
        sent = next((each.strip(" \t") for each in request.header_values(name)), None)
        if name in _LIBRARY_HEADERS and sent != value:
            headers[name] = {"$oneOf": [{"$absent": True}, {"$lacks": value}]}
        elif name == "content-type" and request.body and request.origin != "server":
            headers[name] = _ANY
        else:
            headers[name] = sent
    if headers:
        pinned["headers"] = headers
    return pinned | (_body(request) if request.body else {})


def _body(request: Exchange) -> JsonObject:
    def as_content(data: bytes) -> JsonObject:
        return {"hex": data.hex()}

    if "multipart/form-data" in "".join(request.header_values("Content-Type")):
        return {"form": form_parts(request, as_content)}
    sent = parse_json(request.body)
    return {"bytes": as_content(request.body)} if sent is ABSENT else {"body": sent}
