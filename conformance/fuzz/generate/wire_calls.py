"""Calls on an entry in the wire form, and what its provider says."""

import base64
from typing import Any

from mediaconform.fake_server import content

from ...casefile.case import JsonObject
from . import scripts, texts, transport, values
from .picking import Picker
from .wire_entries import TIMEOUT_MS, VERB

_KEYS = ("sk-Auth/Key=02", "sk-Other+Key-03")
_TEXTS = ("x", "{b}", "{a} {prompt} {m}", "a/b c", *values.TEXTS)
_PICTURES = [content.whole({"png": [1, 1, shade]}) for shade in (0, 255)]
_IN_BASE64 = [base64.b64encode(picture).decode() for picture in _PICTURES]
_INPUTS = (f"data:image/png;base64,{_IN_BASE64[0]}", "{cdn}/in.jpg", f"data:;base64,{_IN_BASE64[1]}")


def call(pick: Picker, entry: JsonObject) -> JsonObject:
    key = pick.one(_KEYS, "ENV-4")
    made: JsonObject = {"op": "generate", "verb": VERB, "env": {"AUTH": key}, "options": {}}
    made["args"] = pick.part(lambda: _arguments(pick, entry["params"]))
    job_id = pick.one(("j1", 7, 2**53 + 1, *scripts.IDS[:19]), "ID-3")
    made["script"] = [*pick.part(lambda: _script(pick, entry, job_id, key)), scripts.LAST_REPLY]
    live = pick.one(([job_id], ["other", job_id], [], ["other"]), "JOB-10") if "queue" in entry else []
    made["routes"] = [
        {"origin": "cdn", "path": "/*.*", "replies": [_late(pick, {"bytes": {"png": [1, 1, 9]}})]},
        {
            "path": "/v1/up*",
            "replies": [_late(pick, {"body": {"ref": pick.one(("r1", "r2", 3))}}), {"body": {"ref": "r9"}}],
        },
        {"path": "/v1/queue", "replies": [{"body": {"live": live}}]},
    ]
    if pick.chance(0.2, "OUT-12"):
        made["options"]["outputDir"] = "{dir}"
    # With a queue, the first progress may be the last, and a cancel there is left open.
    if entry["mode"] == "async" and "queue" not in entry and pick.chance(0.08, "CANCEL-1"):
        made["options"]["cancelAfterProgress"] = 1
        made["script"].insert(1, {"body": {"state": "running"}})
    return made


def _arguments(pick: Picker, params: JsonObject) -> JsonObject:
    args: JsonObject = {"prompt": pick.one(_TEXTS, "SLOT-1")}
    for name in sorted(params.keys() & {"a", "b"}):
        if not pick.chance(0.2, "SLOT-4"):
            shapes: tuple[Any, ...] = (
                *_TEXTS[:5],
                *values.WHOLE[-6:],
                1.5e-7,
                False,
                {"k": 0},
                ["p", 2**64 + 1],
                [],
            )
            args[name] = pick.one(shapes, "SLOT-7")
    if "m" in params and pick.chance(0.5, "PARAM-2"):
        args["m"] = pick.one((1, 2.5, "x", "none"))
    if "image" in params and not pick.chance(0.15):
        inputs = pick.some(0.3, 3, lambda: pick.one(_INPUTS), "SLOT-5", least=1)
        args["image"] = inputs[0] if len(inputs) == 1 else inputs
    return args


def _late(pick: Picker, reply: JsonObject) -> JsonObject:
    stalls = (TIMEOUT_MS // 2, TIMEOUT_MS - 1500, TIMEOUT_MS)
    stall = pick.mostly(0, 0.15, stalls, "INPUT-15") if pick.has("clock") else 0
    return reply | {"stallMs": stall} if stall else reply


def _script(pick: Picker, entry: JsonObject, job_id: Any, key: str) -> list[JsonObject]:
    at = pick.one(("{server}/v1/at?a=%2f", "{cdn}/at", "{stranger}/at"), "STEP-10")
    start = {
        "id": job_id,
        "n": pick.one((1, "a b", 2**53 + 1)),
        "links": {"at": texts.tainted(pick, at, [key])},
    }
    ending = pick.part(lambda: _ending(pick, key))
    replies: list[JsonObject]
    if entry["mode"] == "sync" or pick.chance(0.15, "JOB-4"):
        replies = [{"body": start | ending}]
    else:
        polls = pick.some(0.5, 3, lambda: _unfinished_poll(pick, key))
        replies = [{"body": start}, *polls, {"body": ending}]
    if "result" in entry:
        replies.append({"body": pick.part(lambda: _ending(pick, key))})
    if pick.chance(0.1, "JOB-3"):
        refusal = {"status": pick.one((400, 429, 500)), "body": {"flags": ["nsfw"], "key": key}}
        replies[pick.one(range(len(replies)))] = (
            refusal if pick.has("recovery") else refusal | {"status": 400}
        )
    return [_late(pick, reply) for reply in replies]


def _unfinished_poll(pick: Picker, key: str) -> JsonObject:
    if pick.has("recovery") and pick.chance(0.3, "RETRY-1"):
        return transport.busy_server(pick)
    return {
        "body": {"state": pick.one(("running", texts.tainted(pick, "busy", [key]), 2**53, "", None), "JOB-5")}
    }


def _ending(pick: Picker, key: str) -> JsonObject:
    items = pick.some(0.5, 3, lambda: _item(pick, key), least=1)
    ending: JsonObject = {"state": pick.one(("ok", 1)), "out": items}
    if pick.chance(0.2, "FIND-4"):
        ending["out"] = dict(zip(("b", "10", "9"), items, strict=False))
    bad_ends: tuple[JsonObject, ...] = (
        {"state": "error", "why": key},
        {"state": 2**53 + 1, "detail": ["a", 1]},
        {"flags": [False, 7]},
    )
    return ending | pick.mostly({}, 0.15, bad_ends, "JOB-1")


def _item(pick: Picker, key: str) -> JsonObject:
    item: JsonObject = {"url": texts.tainted(pick, pick.one(("{cdn}/a.png?", "{cdn}/b.JPG?")), [key], 0.1)}
    if pick.chance(0.4, "OUT-6"):
        whole = pick.one(_IN_BASE64)
        spellings = (
            whole,
            whole.rstrip("=").replace("/", "_").replace("+", "-"),
            f"{whole[:8]}\n {whole[8:]}",
            "",
        )
        item |= {"data": pick.one(spellings), "type": pick.one(("image/png", "image/jpeg", None))}
    flags: tuple[JsonObject, ...] = ({"skip": True}, {"draft": 1}, {"skip": ""}, {"url": ""})
    return item | pick.mostly({}, 0.3, flags)
