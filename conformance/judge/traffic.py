"""Judges the requests that a call sent against those that its case lists."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from email.parser import BytesParser
from email.policy import HTTP
from typing import Any

from mediaconform.fake_server import content
from mediaconform.fake_server.script import Exchange

from ..casefile.call import Expected, ExpectedRequest
from ..casefile.case import JsonObject
from .evidence import Evidence
from .matching import ABSENT, Problem, differences, field_differences, mismatch, parse_json

_EARLY_TIMER_SHARE = 0.1
_EARLY_TIMER_MS = 2
_IMPLIED_HEADERS: Mapping[str | None, JsonObject] = {
    "body": {"Content-Type": "application/json"},
    "form": {"Content-Type": {"$startsWith": "multipart/form-data;"}},
    "bytes": {},
    None: {"Content-Type": None},
}


def judge_form(evidence: Evidence) -> Iterator[Problem]:
    """It holds in every case, whatever that lists."""
    for index, request in enumerate(evidence.requests):
        if request.malformed:
            message = f"is not well-formed HTTP: {request.malformed}"
            yield {"where": f"requests[{index}]", "message": message, "requirement": "REQ-8"}


def judge_requests(expected: Expected, evidence: Evidence) -> Iterator[Problem]:
    """What is wrong with the requests that were sent."""
    yield from _listed(expected, evidence)
    for index, request in enumerate(evidence.requests):
        if not request.malformed:
            yield from _headers(expected.headers, request, f"requests[{index}]")
        if request.overlapped and expected.no_overlap:
            yield {"where": f"requests[{index}]", "message": "came while another was being answered"}


def judge_request_count(expected: Expected, evidence: Evidence) -> Iterator[Problem]:
    listed, sent = expected.requests, evidence.requests
    if listed is not None and len(listed) != len(sent):
        index = min(len(listed), len(sent))
        is_missing = len(sent) < len(listed)
        wanted_line = f"{listed[index].method} {listed[index].path}" if is_missing else ABSENT
        sent_line = ABSENT if is_missing else f"{sent[index].method} {sent[index].target}"
        message = f"is {'missing' if is_missing else 'extra'}: {len(sent)} were sent, not {len(listed)}"
        yield mismatch(f"requests[{index}]", wanted_line, sent_line, message)
    for index, route in enumerate(evidence.routes):
        if "expectHits" in route.entry:
            where = f"the number of requests to routes[{index}] ({route.entry['path']})"
            yield from differences(route.entry["expectHits"], route.hits, where)


def judge_time(expected_ms: float, actual_ms: float, where: str, exact: bool) -> Iterator[Problem]:
    if exact:
        yield from differences(expected_ms, actual_ms, where)
    elif actual_ms < expected_ms * (1 - _EARLY_TIMER_SHARE) - _EARLY_TIMER_MS:
        yield mismatch(where, {"$atLeast": expected_ms}, round(actual_ms), "is too early")


def _listed(expected: Expected, evidence: Evidence) -> Iterator[Problem]:
    def compare(wanted: ExpectedRequest, index: int) -> list[Problem]:
        request, where = evidence.requests[index], f"requests[{index}]"
        return list(_request(wanted, request, where, expected.headers, evidence.exact_time))

    pending = list(expected.requests or ())
    for index in range(min(len(pending), len(evidence.requests))):
        chosen, problems = 0, compare(pending[0], index)
        for other, wanted in enumerate(pending if problems else ()):
            if not wanted.any_order:
                break
            if not compare(wanted, index):
                chosen, problems = other, []
                break
        del pending[chosen]
        yield from problems


def _request(
    wanted: ExpectedRequest,
    request: Exchange,
    where: str,
    shared_headers: Mapping[str, Any],
    exact_time: bool,
) -> Iterator[Problem]:
    line = {"origin": wanted.origin, "method": wanted.method, "path": wanted.path}
    sent = {"origin": request.origin, "method": request.method, "path": request.target}
    yield from field_differences(line, sent, where)
    if request.malformed:
        return
    yield from _headers(wanted.headers, request, where)
    if not any(name.lower() == "content-type" for name in (*wanted.headers, *shared_headers)):
        yield from _headers(_IMPLIED_HEADERS[wanted.body_kind], request, where)
    yield from _body(wanted, request, where)
    if wanted.at_ms is not None:
        yield from judge_time(wanted.at_ms, request.at_ms, f"{where}.atMs", exact_time)


def _headers(expected: Mapping[str, Any], request: Exchange, where: str) -> Iterator[Problem]:
    for name, wanted in expected.items():
        values = [value.strip(" \t") for value in request.header_values(name)]
        if len(values) > 1:
            yield mismatch(f"{where}.headers.{name}", wanted, values, "was sent more than once")
        else:
            found = values[0] if values else ABSENT
            yield from differences(ABSENT if wanted is None else wanted, found, f"{where}.headers.{name}")


def _body(wanted: ExpectedRequest, request: Exchange, where: str) -> Iterator[Problem]:
    is_json = wanted.body_kind == "body"
    if wanted.body_kind == "form":
        parts = [_expected_part(part) for part in wanted.body]
        yield from differences(parts, form_parts(request), f"{where}.form")
    elif wanted.body_kind == "bytes":
        yield from differences(digest(content.whole(wanted.body)), digest(request.body), f"{where}.bytes")
    elif is_json and (sent := parse_json(request.body)) is not ABSENT:
        yield from differences(wanted.body, sent, f"{where}.body")
    elif is_json or request.body:
        text = request.body.decode(errors="replace") or ABSENT
        message = "is not strict JSON in UTF-8" if is_json and request.body else ""
        yield mismatch(f"{where}.body", wanted.body if is_json else ABSENT, text, message)


def digest(data: bytes) -> str:
    return f"{len(data)} bytes, SHA-256 {hashlib.sha256(data).hexdigest()}"


def _expected_part(part: JsonObject) -> JsonObject:
    listed = {key: value for key, value in part.items() if key != "note" and key[:1] != "_"}
    return listed | {"bytes": digest(content.whole(part["bytes"]))} if "bytes" in part else listed


def form_parts(request: Exchange, describe: Callable[[bytes], Any] = digest) -> Any:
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
            found |= {"filename": filename, "contentType": part.get_content_type(), "bytes": describe(data)}
        parts.append(found)
    return parts
