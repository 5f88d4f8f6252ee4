"""Plays a scrubbed case to the reference, in memory, to learn what a replay will send and return."""

import asyncio
import json
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import httpx

from mediaconform.conformance.judge.traffic import digest, form_parts
from mediaconform.fake_server import content, templates
from mediaconform.fake_server.script import Exchange, Reply
from mediaconform.reference.adapter.whole import perform
from mediaconform.reference.core.errors import MediaError
from mediaconform.reference.core.host import Host, RealClock
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.engine import create_media

# Only names: the transport below opens no connection.
_ORIGINS = {
    "server": "http://127.0.0.1:60001",
    "cdn": "http://127.0.0.1:60002",
    "stranger": "http://127.0.0.1:60003",
}
_EVERY_CLIENTS_HEADERS = re.compile("(?i)host|user-agent|accept-encoding|connection|content-(length|type)")


async def expectations(case: JsonObject, media: Mapping[str, content.Content]) -> JsonObject:
    """The case's `expectRequests`, and its `result` or `error`. `media` describes its bytes, by digest."""
    with tempfile.TemporaryDirectory() as folder:
        places = _ORIGINS | {"dir": folder}
        filled = templates.fill(case, places)
        stage = _Stage(filled["script"], filled.get("down", ()), media)
        host = Host(transport=lambda: stage, clock=_NoWaiting(), env=filled["env"])
        message = {"op": "generate"} | filled | filled.get("input", {})
        outcome: JsonObject
        try:
            outcome = {"result": await perform(message, host, lambda: create_media(filled["style"], host))}
        except MediaError as error:  # the wording of a message is the port's own
            outcome = {"error": {key: error.to_json()[key] for key in ("code", "transient", "mayBeCharged")}}
        except asyncio.CancelledError:
            outcome = {"error": {"code": "cancelled"}}
    text = json.dumps({"expectRequests": stage.requests, **outcome})
    for name, place in places.items():
        text = text.replace(json.dumps(place)[1:-1], f"{{{name}}}")
    return dict(json.loads(text))


class _NoWaiting(RealClock):
    async def sleep(self, ms: float) -> None:
        await asyncio.sleep(0)


@dataclass
class _Stage(httpx.AsyncBaseTransport):
    script: list[JsonObject]
    down: list[str]
    media: Mapping[str, content.Content]
    requests: list[JsonObject] = field(default_factory=list)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin = {url: name for name, url in _ORIGINS.items()}[f"http://{request.headers['Host']}"]
        if origin in self.down:
            raise httpx.ConnectError("refused")
        if len(self.requests) == len(self.script):
            raise ValueError("without its secrets and media, the exchange does not end as it did")
        reply = Reply(self.script[len(self.requests)])
        self.requests.append(self._expected(origin, request))
        if reply.stall_ms:
            raise TimeoutError
        if reply.fault:
            raise asyncio.CancelledError if reply.fault == "cancel" else httpx.ReadError("closed")
        headers = {"Content-Type": reply.content_type, **reply.headers}
        sent = {name: value.encode() for name, value in headers.items() if value is not None}
        stream = httpx.ByteStream(content.whole(reply.content))
        return httpx.Response(reply.status, headers=cast(Any, sent), stream=stream)

    def _expected(self, origin: str, request: httpx.Request) -> JsonObject:
        path, label = request.url.raw_path.decode(), request.headers.get("Content-Type", "")
        expected: JsonObject = {"origin": origin} if origin != "server" else {}
        expected |= {"method": request.method, "path": path}
        sent = {name.decode(): value.decode() for name, value in request.headers.raw}
        headers = {name: value for name, value in sent.items() if not _EVERY_CLIENTS_HEADERS.fullmatch(name)}
        if label.startswith("multipart/form-data"):
            parts = form_parts(
                Exchange(0, origin, request.method, path, request.headers.raw, request.content)
            )
            expected["form"] = [p | {"bytes": self.media[p["bytes"]]} if "bytes" in p else p for p in parts]
        elif request.content:
            headers |= {} if label == "application/json" else {"Content-Type": label}
            described = self.media.get(digest(request.content))
            expected |= {"bytes": described} if described else {"body": json.loads(request.content)}
        return expected | ({"headers": headers} if headers else {})
