"""Calls to a provider: `generate`, and with `recovery` those on a handle."""

from typing import Any

from ...casefile.case import JsonObject
from . import inputs, scripts, transport, values
from .downloads import Downloads
from .picking import Picker
from .scripts import Speaker
from .styles import VERBS, Provider, given

_OPTIONS = ("maxResponseBytes", "maxDownloadBytes", "outputDir", "allowPrivateOrigins")
_BAD_HANDLES: tuple[JsonObject, ...] = (
    *({"handleVersion": version} for version in (2, 0, "1", True, None)),
    *({"origin": origin} for origin in ("{stranger}", "{cdn}", "", None, 7)),
    *({"jobId": job_id} for job_id in ("", ".", "..", None, True, 1.5)),
    *({"verb": verb} for verb in ("constructor", "", None)),
)


def call(pick: Picker, main: Provider, files: JsonObject, *, calm: float, saves: bool) -> JsonObject:
    """`_names` has, for an error's code, the texts that its message must hold."""
    is_async = main.entry["mode"] == "async"
    op = "generate"
    if is_async and pick.has("recovery"):
        op = pick.mostly(
            op, 0.1 if saves else 0.4, ("resume",) if saves else ("resume", "cancelJob"), "HANDLE-4"
        )
    env = pick.part(lambda: inputs.environment(pick, main))
    options: JsonObject = {}
    made: JsonObject = {"op": op, "env": env, "options": options, "_names": {}}
    if op == "generate":
        made |= {"verb": main.verb, "args": pick.part(lambda: inputs.arguments(pick, main))}
        if extra := pick.maybe(0.12 * calm, lambda: values.record(pick), "ARG-9"):
            options["providerOptions"] = given(**extra)
    else:
        made["input"] = {"handle": pick.part(lambda: _handle(pick, main))}
    cap = pick.mostly(None, 0.12, (2000, 900), "CAP-1") if pick.has("safety") else None
    options |= given(maxResponseBytes=cap)
    is_refused = op == "generate" and pick.chance(0.2 * calm)
    secrets = inputs.echoable(main, env) if pick.has("safety") and not is_refused else []
    speaker = Speaker(pick, main, secrets, cap, calm)
    downloads = Downloads(pick, speaker, files, options) if saves else None
    if downloads:
        downloads.choose_options()
    made["script"] = [*pick.part(lambda: _script(speaker, op, options, downloads)), scripts.LAST_REPLY]
    if downloads and downloads.routes:
        made["routes"] = downloads.routes
    if is_refused:
        inputs.spoil(pick, main, made)
    if downloads and op == "generate" and pick.chance(0.5 if is_refused else 0.03, "SAVE-2"):
        downloads.block_folder()
    if pick.has("safety") and (unset := pick.mostly(None, 0.06, _OPTIONS[: None if saves else 1], "OPT-1")):
        options[unset] = None
    if is_async and pick.has("clock"):
        late = (0, 1, main.time("intervalMs"), main.time("timeoutMs"))
        made["oversleepMs"] = pick.some(0.15, 3, lambda: pick.one(late), "CLOCK-2")
    return made


def short_call(pick: Picker, main: Provider) -> JsonObject:
    """One that is refused, or ends with the start's reply. These cost little, so a case can have many."""
    env, args = (
        pick.part(lambda: inputs.environment(pick, main)),
        pick.part(lambda: inputs.arguments(pick, main)),
    )
    made: JsonObject = {"verb": main.verb, "args": args, "env": env, "options": {}, "_names": {}}
    if pick.chance(0.35):
        inputs.spoil(pick, main, made)
        return made | {"script": [scripts.LAST_REPLY]}
    speaker = Speaker(pick, main, inputs.echoable(main, env) if pick.has("safety") else [], None, 1)
    if main.entry["mode"] == "sync" and pick.chance(0.5):
        reply = pick.part(lambda: speaker.says({main.entry["resultPath"]: speaker.output()}))
    else:
        reply = pick.part(lambda: speaker.failure(is_start=True))
    return made | {"script": [*transport.hops(pick, main, 0.08)[: transport.HOPS_BEFORE_A_FAILURE], reply]}


def _script(speaker: Speaker, op: str, options: JsonObject, downloads: Downloads | None) -> list[JsonObject]:
    pick, entry = speaker.pick, speaker.main.entry
    output = downloads.output if downloads and entry["kind"] != "text" else speaker.output
    script = pick.part(lambda: speaker.start(output)) if op == "generate" else []
    if entry["mode"] == "sync":
        return script
    rounds = speaker.rounds()
    if op == "cancelJob":
        pick.about("STOP-2")
        return [*(rounds[0] if rounds else speaker.ending(output)), *_cancel_replies(speaker)]
    if rounds and pick.chance(0.12, "CANCEL-1"):
        options["cancelAfterProgress"] = pick.one(range(1, len(rounds) + 1))
    script += [reply for replies in rounds for reply in replies]
    if pick.has("recovery") and pick.chance(0.03, "STOP-1"):
        return [*script, {"fault": "cancel"}]
    script += pick.part(lambda: speaker.ending(output))
    return script + (downloads.refreshes() if downloads else [])


def _cancel_replies(speaker: Speaker) -> list[JsonObject]:
    pick = speaker.pick
    plain: tuple[JsonObject, ...] = ({"status": 204}, {"rawBody": ""}, {"rawBody": "fine"}, {"status": 503})
    reply = speaker.says({}) if pick.chance(0.5, "STOP-3") else pick.one(plain, "STOP-3")
    failure = pick.maybe(0.15, lambda: speaker.failure(is_start=False))
    return [*transport.hops(pick, speaker.main, 0.15), failure or reply]


def _handle(pick: Picker, main: Provider) -> Any:
    handle = {
        "handleVersion": 1,
        "verb": main.verb,
        "jobId": pick.one(scripts.IDS, "ID-3"),
        "origin": "{server}",
    }
    others = [{"verb": verb} for verb in VERBS if verb != main.verb][:1]
    return given(**handle | pick.mostly({}, 0.15, (*_BAD_HANDLES, *others), "HANDLE-5"))
