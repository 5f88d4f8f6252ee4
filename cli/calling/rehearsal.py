"""Replays a scrubbed case on the reference, to learn what it will send and return."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from mediaconform.conformance.casefile.loading import cases_in
from mediaconform.conformance.judge.traffic import digest, form_parts
from mediaconform.conformance.runner.face_run import FaceRun
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.pool import Port
from mediaconform.conformance.runner.replaying import replay
from mediaconform.fake_server.content import Content
from mediaconform.fake_server.script import Exchange
from mediaconform.reference.core.values import JsonObject

_EVERY_CLIENTS_HEADERS = re.compile("(?i)host|user-agent|accept-encoding|connection|content-(length|type)")
_PINNED_OF_AN_ERROR = ("code", "transient", "mayBeCharged")  # the wording of a message is the port's own


async def expectations(draft: JsonObject, media: Mapping[str, Content]) -> JsonObject:
    """The case's `expectRequests`, and its `result` or `error`. `media` describes its bytes, by digest."""
    (case,) = cases_in({"cases": [draft]}, Path("the recording"), "", draft=True)
    async with Port(Launch()) as reference:
        await reference.greet()
        run = FaceRun(case, "function", reference.first_worker)
        await replay(run)
    seen = run.played[0].evidence
    if seen.answer is None or len(seen.requests) > len(draft["script"]):
        raise ValueError("without its secrets and media, the exchange does not end as it did")
    pinned: JsonObject = {"expectRequests": [_expected(request, media) for request in seen.requests]}
    if error := seen.answer.error:
        pinned["error"] = {key: error[key] for key in _PINNED_OF_AN_ERROR if key in error}
    else:
        pinned["result"] = seen.answer.result
    return dict(json.loads(run.with_placeholders(json.dumps(pinned))))


def _expected(request: Exchange, media: Mapping[str, Content]) -> JsonObject:
    label = "".join(request.header_values("Content-Type"))
    expected: JsonObject = {"origin": request.origin} if request.origin != "server" else {}
    expected |= {"method": request.method, "path": request.target}
    headers = {name: value for name, value in request.headers if not _EVERY_CLIENTS_HEADERS.fullmatch(name)}
    if label.startswith("multipart/form-data"):
        parts = form_parts(request)
        expected["form"] = [
            part | {"bytes": media[part["bytes"]]} if "bytes" in part else part for part in parts
        ]
    elif request.body:
        headers |= {} if label == "application/json" else {"Content-Type": label}
        described = media.get(digest(request.body))
        expected |= {"bytes": described} if described else {"body": json.loads(request.body)}
    return expected | ({"headers": headers} if headers else {})
