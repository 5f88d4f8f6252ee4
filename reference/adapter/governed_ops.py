"""The ops of the `governed` capability. They play the host that the `run` message describes."""

import asyncio
import copy
import hashlib
import os
import time
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

from ..core.values import JsonObject
from ..governed import ApprovalRequest, Artifact, Caller, Conversation, Decision, Governor, Store, ToolCall
from ..governed.tools import NEWEST
from .request import Request

_KILL_SECONDS = 60


async def perform(op: str, request: Request) -> object:
    message = request.message
    with store_of(request) as store:
        if op == "seedArtifacts":
            for seed in message["artifacts"]:
                await _add_seed(request, store, seed)
            return {"seeded": len(message["artifacts"])}
        if op == "listArtifacts":
            return [_read_back(store, each) for each in store.artifacts(caller_of(request).conversation)]
        governor, caller = governor_of(request, store), caller_of(request)
        if op == "roster":
            return governor.roster(caller.conversation)
        if op == "decide":
            decided = await governor.decide(caller.conversation, message["invocationId"], message["decision"])
            return {"decided": decided}
        if op == "dispatch":
            return await governor.dispatch(caller, _tool_call(message))
        calls = map(_tool_call, message["toolCalls"])
        return await asyncio.gather(*(governor.dispatch(caller, call) for call in calls))


def store_of(request: Request) -> Store:
    folder = request.message["options"]["storeDir"]
    return Store(folder, rescue_dir=Path(folder).parent)  # which is removed with the case's other files


def caller_of(request: Request) -> Caller:
    options = request.message["options"]
    given, timeout_ms = options["caller"], options.get("timeoutMs")
    deadline_ms = None if timeout_ms is None else request.host.clock.now_ms() + timeout_ms
    return Caller(_conversation(given), given["run"], given["scopes"], deadline_ms)


def governor_of(request: Request, store: Store) -> Governor:
    options: JsonObject = request.message["options"]
    task = asyncio.current_task()

    async def approve(_: ApprovalRequest) -> Decision | None:
        return options.get("approval")

    def on_event(event: JsonObject) -> None:
        request.host.on_event(event)
        if event["name"] == options.get("cancelAt") and task:
            task.cancel()
        if event["name"] == options.get("pauseAt"):
            time.sleep(_KILL_SECONDS)
            os._exit(1)  # the harness is gone, and the call must still not go on

    media = copy.copy(request.engine())
    media.host = replace(media.host, on_event=on_event)
    return Governor(media, store, approve, options.get("toolVersion", NEWEST))


async def _add_seed(request: Request, store: Store, seed: JsonObject) -> None:
    owner, now = request.message["options"]["caller"] | seed, request.host.clock.unix_time()
    artifact = await store.add(
        _conversation(owner),
        b64decode(seed["data"]).ljust(seed.get("padTo", 0), b"\0"),
        seed["mediaType"],
        run=None if seed.get("unsent") else owner["run"],
        origin=seed["origin"],
        expires_at=now + seed["expiresInMs"] / 1000 if "expiresInMs" in seed else None,
        id=seed["id"],
    )
    if "damagedData" in seed:
        store.path_of(artifact).write_bytes(b64decode(seed["damagedData"]))


def _read_back(store: Store, artifact: Artifact) -> JsonObject:
    with store.path_of(artifact).open("rb") as file:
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
