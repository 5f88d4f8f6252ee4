"""Judges the requests that a call sent against those that its case lists."""

import hashlib
from collections.abc import Iterator, Sequence
from email.parser import BytesParser
from email.policy import HTTP
from typing import Any

from mediaconform.fake_server import content
from mediaconform.fake_server.script import Exchange

from ..casefile.case import JsonObject
from .evidence import Evidence
from .matching import ABSENT, Problem, differences, field_differences, mismatch, parse_json

_EARLY_TIMER_SHARE = 0.1
_EARLY_TIMER_MS = 2


def judge_traffic(call: JsonObject, evidence: Evidence) -> Iterator[Problem]:
    requests = evidence.requests
    shared_headers = call.get("expectHeaders", {})
    expected = [] if call.get("styleError") else call.get("expectRequests")
    if expected is not None:
        yield from _listed(expected, requests, shared_headers, evidence.exact_time)
    for index, request in enumerate(requests):
        if not request.malformed:
            yield from _headers(shared_headers, request, f"requests[{index}]")
        if request.overlapped and "expectNoOverlap" in call:
            yield {"where": f"requests[{index}]", "message": "came while another was being answered"}
    for index, route in enumerate(evidence.routes):
        if "expectHits" in route.entry:
            where = f"the number of requests to routes[{index}] ({route.entry['path']})"
            yield from differences(route.entry["expectHits"], route.hits, where)


def judge_time(expected_ms: float, actual_ms: float, where: str, exact: bool) -> Iterator[Problem]:
    if exact:
        yield from differences(expected_ms, actual_ms, where)
    elif actual_ms < expected_ms * (1 - _EARLY_TIMER_SHARE) - _EARLY_TIMER_MS:
        yield mismatch(where, {"$atLeast": expected_ms}, round(actual_ms), "is too early")


def _listed(
    expected: list[JsonObject], requests: Sequence[Exchange], shared_headers: JsonObject, exact_time: bool
) -> Iterator[Problem]:
    def compare(wanted: JsonObject, index: int) -> list[Problem]:
        return list(_request(wanted, requests[index], f"requests[{index}]", shared_headers, exact_time))

    pending = list(expected)
    for index in range(min(len(expected), len(requests))):
        chosen, problems = 0, compare(pending[0], index)
        for other, wanted in enumerate(pending if problems else ()):
            if not wanted.get("anyOrder"):
                break
            if not compare(wanted, index):
                chosen, problems = other, []
                break
        del pending[chosen]
        yield from problems
    if len(expected) != len(requests):
        index = min(len(expected), len(requests))
        wanted_line = f"{pending[0]['method']} {pending[0]['path']}" if pending else ABSENT
        sent_line = ABSENT if pending else f"{requests[index].method} {requests[index].target}"
        message = f"is {'missing' if pending else 'extra'}: {len(requests)} were sent, not {len(expected)}"
        yield mismatch(f"requests[{index}]", wanted_line, sent_line, message)


def _request(
    wanted: JsonObject, request: Exchange, where: str, shared_headers: JsonObject, exact_time: bool
) -> Iterator[Problem]:
    line = {"origin": wanted.get("origin", "server"), "method": wanted["method"], "path": wanted["path"]}
    sent = {"origin": request.origin, "method": request.method, "path": request.target}
    yield from field_differences(line, sent, where)
    if request.malformed:
        return
    headers = wanted.get("headers", {})
    if not any(name.lower() == "content-type" for name in (*headers, *shared_headers)):
        headers = {**headers, **_implied_content_type(wanted)}
    yield from _headers(headers, request, where)
    yield from _body(wanted, request, where)
    if "atMs" in wanted:
        yield from judge_time(wanted["atMs"], request.at_ms, f"{where}.atMs", exact_time)


def _implied_content_type(wanted: JsonObject) -> JsonObject:
    if "form" in wanted:
        return {"Content-Type": {"$startsWith": "multipart/form-data;"}}
    return {} if "bytes" in wanted else {"Content-Type": "application/json" if "body" in wanted else None}


def _headers(expected: JsonObject, request: Exchange, where: str) -> Iterator[Problem]:
    for name, wanted in expected.items():
        values = [value.strip(" \t") for value in request.header_values(name)]
        if len(values) > 1:
            yield mismatch(f"{where}.headers.{name}", wanted, values, "was sent more than once")
        else:
            found = values[0] if values else ABSENT
            yield from differences(ABSENT if wanted is None else wanted, found, f"{where}.headers.{name}")


def _body(wanted: JsonObject, request: Exchange, where: str) -> Iterator[Problem]:
    if "form" in wanted:
        parts = [_expected_part(part) for part in wanted["form"]]
        yield from differences(parts, form_parts(request), f"{where}.form")
    elif "bytes" in wanted:
        yield from differences(digest(content.whole(wanted["bytes"])), digest(request.body), f"{where}.bytes")
    elif "body" in wanted and (sent := parse_json(request.body)) is not ABSENT:
        yield from differences(wanted["body"], sent, f"{where}.body")
    elif "body" in wanted or request.body:
        text = request.body.decode(errors="replace") or ABSENT
        message = "is not strict JSON in UTF-8" if "body" in wanted and request.body else ""
        yield mismatch(f"{where}.body", wanted.get("body", ABSENT), text, message)


def digest(data: bytes) -> str:
    return f"{len(data)} bytes, SHA-256 {hashlib.sha256(data).hexdigest()}"


def _expected_part(part: JsonObject) -> JsonObject:
    listed = {key: value for key, value in part.items() if key != "note" and key[:1] != "_"}
    return listed | {"bytes": digest(content.whole(part["bytes"]))} if "bytes" in part else listed


def form_parts(request: Exchange) -> Any:
    """The parts of a multipart body, in the shape that a case lists them."""
    head = "".join(f"Content-Type: {value}\r\n" for value in request.header_values("Content-Type"))
    form = BytesParser(policy=HTTP).parsebytes(head.encode() + b"\r\n" + request.body)
    if form.defects or not form.is_multipart():
        return "a body that is not well-formed multipart"
    parts = []
    for part in form.iter_parts():
        payload = part.get_payload(decode=True)
        data = payload if isinstance(payload, bytes) else b""
        found = {"name": part.get_param("name", header="Content-Disposition")}
        if (filename := part.get_filename()) is None:
            found["text"] = data.decode(errors="replace")
        else:
            found |= {"filename": filename, "contentType": part.get_content_type(), "bytes": digest(data)}
        parts.append(found)
    return parts
