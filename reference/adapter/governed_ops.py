"""The ops of the `governed` capability. They play the host that the `run` message describes."""

import asyncio
import copy
import hashlib
import os
import time
from base64 import b64decode
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Self

from ..core.values import JsonObject
from ..governed import ApprovalRequest, Artifact, Caller, Conversation, Decision, Governor, Store, ToolCall
from ..governed.tools import NEWEST
from .request import Op, Request

_KILL_SECONDS = 60


class GovernedHost:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._message = request.message
        self._options: JsonObject = request.message["options"]
        self._task = asyncio.current_task()
        self._store = Store(self._options["storeDir"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()

    def caller(self) -> Caller:
        given, timeout_ms = self._options["caller"], self._options.get("timeoutMs")
        deadline_ms = None if timeout_ms is None else self._request.host.clock.now_ms() + timeout_ms
        return Caller(_conversation(given), given["run"], given["scopes"], deadline_ms)

    def governor(self) -> Governor:
        media = copy.copy(self._request.engine())
        media.host = replace(media.host, on_event=self._on_event)
        return Governor(media, self._store, self._approve, self._options.get("toolVersion", NEWEST))

    async def _approve(self, request: ApprovalRequest) -> Decision | None:
        return self._options.get("approval")

    def _on_event(self, event: JsonObject) -> None:
        self._request.host.on_event(event)
        if event["name"] == self._options.get("cancelAt") and self._task:
            self._task.cancel()
        if event["name"] == self._options.get("pauseAt"):
            time.sleep(_KILL_SECONDS)
            os._exit(1)  # the harness is gone, and the call must still not go on

    async def roster(self) -> object:
        return self.governor().roster(self.caller().conversation)

    async def dispatch(self) -> object:
        return await self.governor().dispatch(self.caller(), _tool_call(self._message))

    async def dispatch_all(self) -> object:
        governor, caller = self.governor(), self.caller()
        calls = map(_tool_call, self._message["toolCalls"])
        return await asyncio.gather(*(governor.dispatch(caller, call) for call in calls))

    async def decide(self) -> object:
        id, decision = self._message["invocationId"], self._message["decision"]
        return {"decided": await self.governor().decide(self.caller().conversation, id, decision)}

    async def seed_artifacts(self) -> object:
        now = self._request.host.clock.unix_time()
        for seed in self._message["artifacts"]:
            owner = self._options["caller"] | seed
            artifact = await self._store.add(
                _conversation(owner),
                b64decode(seed["data"]).ljust(seed.get("padTo", 0), b"\0"),
                seed["mediaType"],
                run=None if seed.get("unsent") else owner["run"],
                origin=seed["origin"],
                expires_at=now + seed["expiresInMs"] / 1000 if "expiresInMs" in seed else None,
                id=seed["id"],
            )
            if "damagedData" in seed:
                self._store.path_of(artifact).write_bytes(b64decode(seed["damagedData"]))
        return {"seeded": len(self._message["artifacts"])}

    async def list_artifacts(self) -> object:
        return list(map(self._read_back, self._store.artifacts(self.caller().conversation)))

    def _read_back(self, artifact: Artifact) -> JsonObject:
        with self._store.path_of(artifact).open("rb") as file:
            sha256, size = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
        return {
            "id": artifact.id,
            "name": artifact.name,
            "mediaType": artifact.media_type,
            "origin": artifact.origin,
            "trust": artifact.trust,
            "attached": artifact.attached,
            "expires": artifact.expires_at is not None,
            "sizeBytes": size,
            "sha256": sha256,
        }


def _conversation(given: JsonObject) -> Conversation:
    return Conversation(given["tenant"], given["principal"], given["session"])


def _tool_call(given: JsonObject) -> ToolCall:
    return ToolCall(given["tool"], given["args"], given["callId"], given["step"])


def _op(method: Callable[[GovernedHost], Awaitable[object]]) -> Op:
    async def run(request: Request) -> object:
        with GovernedHost(request) as host:
            return await method(host)

    return run


OPS: dict[str, Op] = {
    "roster": _op(GovernedHost.roster),
    "dispatch": _op(GovernedHost.dispatch),
    "dispatchAll": _op(GovernedHost.dispatch_all),
    "decide": _op(GovernedHost.decide),
    "seedArtifacts": _op(GovernedHost.seed_artifacts),
    "listArtifacts": _op(GovernedHost.list_artifacts),
}
