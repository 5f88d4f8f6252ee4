"""Entries in the wire form: their templates, input files and later steps."""

import json
import re
from typing import Any

from ...casefile.case import JsonObject
from .picking import Picker

VERB = "image"
TIMEOUT_MS = 10_000
_STRINGS = (
    "{a}",
    "{b}",
    "{prompt}",
    "{a}x{b}",
    "<{a}>",
    "{prompt} {b}",
    "{a.k}",
    "{a.0}",
    "{m}",
    "{ a}{1}{}",
    "fixed",
)
_FILE_MODES = ("dataUri", "base64", "url", "upload")


def style(pick: Picker) -> JsonObject:
    mode = pick.one(("sync", "async", "async"))
    start = pick.part(lambda: _start(pick))
    entry: JsonObject = {"mode": mode, "kind": "image", "start": start}
    entry["params"] = {name: {} for name in re.findall(r"\{\+?(prompt|a|b|m)[.}]", json.dumps(start))}
    if "m" in entry["params"]:
        entry["params"]["m"] = {"default": "1", "map": {"1": "one", "2.5": {"k": 2**53 + 1}, "x": False}}
    pick.maybe(0.4, lambda: _add_file(pick, entry), "INPUT-1")
    entry["refused"] = [{"path": "flags.*", "in": ["nsfw", 7]}]
    entry["failed"] = [{"path": "state", "in": ["error", 2**53 + 1], "reasonPath": ["why", "detail.*"]}]
    entry["output"] = pick.part(lambda: _output(pick))
    entry["poll"] = {"intervalMs": 1000, "timeoutMs": TIMEOUT_MS} if pick.has("clock") else {"intervalMs": 1}
    if mode == "async":
        _add_job(pick, entry)
    if pick.chance(0.25, "JOB-7"):
        start["capture"] = {"at": "links.at", "n": "n"}
        entry["result"] = {"path": "/result", "query": {"n": "{n}"}}
    return {"baseUrl": "{server}/v1", "auth": {"env": ["AUTH"], "prefix": "Bearer "}, "verbs": {VERB: entry}}


def _start(pick: Picker) -> JsonObject:
    start: JsonObject = {"path": pick.mostly("/go", 0.25, ("/go/{a}", "/{+a}:go", "/go?x=1"), "SLOT-6")}
    if pick.chance(0.3, "STEP-2"):
        start["query"] = dict(
            pick.some(0.6, 3, lambda: (pick.one(("q", "a[]", "é", "Z")), pick.one(_STRINGS)), least=1)
        )
    if pick.chance(0.15, "STEP-3"):
        start["headers"] = {"X-Step": "v={b}."}
    if pick.chance(0.3, "STEP-5"):
        parts = pick.some(0.7, 3, lambda: {"name": pick.one(("p", "p[]", 'q"')), "value": pick.one(_STRINGS)})
        return start | {"form": [{"name": "first", "value": "{prompt}"}, *parts]}
    start["json"] = {"text": "{prompt}", **_object(pick, 2)}
    if pick.chance(0.2, "STEP-4"):
        start["set"] = dict(
            pick.some(0.5, 2, lambda: (pick.one(("k.k", "l.1", "k", "text")), pick.one(_STRINGS)), least=1)
        )
    return start


def _object(pick: Picker, depth: int) -> JsonObject:
    return dict(pick.some(0.7, 3, lambda: (pick.one(("k", "l", "{a}", "__proto__")), _template(pick, depth))))


def _template(pick: Picker, depth: int) -> Any:
    shape = pick.one(("string", "string", "fixed", "object", "array")[: 5 if depth else 3])
    if shape == "object":
        pick.about("SLOT-10")
        return _object(pick, depth - 1)
    if shape == "array":
        return pick.some(0.7, 3, lambda: _template(pick, depth - 1))
    return pick.one(_STRINGS, "SLOT-3 SLOT-4") if shape == "string" else pick.one((1, None, False, 2**53 + 1))


def _add_file(pick: Picker, entry: JsonObject) -> None:
    start = entry["start"]
    mode = pick.one(("part", *_FILE_MODES) if "form" in start else _FILE_MODES)
    entry["params"]["image"] = {"file": mode} | (
        {"passUrl": True} if mode != "part" and pick.chance(0.3, "INPUT-11") else {}
    )
    if "form" in start:
        start["form"].append({"name": "file", "value": "{image}"})
    else:
        start["json"]["files"] = pick.one((["{image}"], "{image}", [{"n": 1, "all": ["{image}"]}]), "SLOT-5")
    if mode == "upload":
        pick.about("INPUT-6")
        entry["upload"] = [
            {"path": "/up", "query": {"as": "{file.name}"}, "bytes": "{file}", "capture": {"ref": "ref"}}
        ]


def _add_job(pick: Picker, entry: JsonObject) -> None:
    entry["start"]["capture"] = {"at": "links.at", "n": "n"}
    entry |= {"idPath": "id", "done": [{"path": "state", "in": ["ok", 1]}]}
    places: tuple[JsonObject, ...] = (
        {"path": "/jobs/{id}"},
        {"url": "{at}"},
        {"method": "POST", "path": "/jobs", "json": {"id": "{id}", "n": "{n}"}},
    )
    entry["poll"] |= {"statusPath": "state", **pick.one(places, "STEP-8")}
    if pick.chance(0.25, "JOB-6"):
        entry["queue"] = {"path": "/queue", "idsPath": "live.*"}


def _output(pick: Picker) -> JsonObject:
    output: JsonObject = {
        "itemsPath": pick.one(("out", "out.*", ["none", "out"]), "FIND-1"),
        "urlPath": "url",
    }
    if pick.chance(0.5, "OUT-2"):
        output |= {"base64Path": "data", "mimeTypePath": "type"}
    for name, rule in (("skip", "OUT-4"), ("draft", "OUT-10")):
        if pick.chance(0.3, rule):
            output[name] = [{"path": name}]
    return output
