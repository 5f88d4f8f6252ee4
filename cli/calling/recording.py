"""From the tape of a real call to a case file that any port can be run on."""

import re
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from mediaconform.conformance.casefile.layout import laid_out
from mediaconform.conformance.casefile.loading import cases_in
from mediaconform.reference.core import values
from mediaconform.reference.core.errors import MediaError
from mediaconform.reference.core.style import Timing, read_api
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.download.labels import Label, type_and_extension
from mediaconform.reference.safety.credentials import header_variables, read_auth, secrets_of
from mediaconform.reference.wire.entry import is_wire

from .attempt import Outcome
from .keys import keys_of
from .order import Order
from .rehearsal import expectations
from .scrubbing import Scrubber
from .shared_style import shared_style
from .stand_ins import type_of
from .tape import Take, Tape

_SHORT_TIMEOUT_MS = 2_000
_MAX_ERROR_TEXT = 1_000
_STALL = {"stallMs": Timing.timeout_ms + 1}
_NOTE = "Recorded by mediaconform call. Secrets are dropped, media is generated, and times are shortened."


async def record(order: Order, tape: Tape, outcome: Outcome, env: Mapping[str, str]) -> tuple[str, str]:
    """The file's text, and a warning if its case ends otherwise than the call did."""
    unused_keys = {env.get(name, "").strip() for name in order.style.get("auth", {}).get("env", ())} - {""}
    secrets = secrets_of(read_api(order.style), read_auth(order.style), env)
    scrubber = Scrubber(order.style, secrets | unused_keys, outcome.job_id)
    takes, ending = tape.shortened(), outcome.error.code if outcome.error else "success"
    _case(order, takes, ending, env, scrubber)
    scrubber.use_what_was_learnt()
    case = _case(order, takes, ending, env, scrubber)
    case |= await expectations(case, scrubber.stand_ins.by_digest)
    document = {"casesVersion": 1, "note": _NOTE, "cases": [case]}
    list(cases_in(document, Path("the recording"), ""))  # never write what `run` would refuse
    replayed = case["error"]["code"] if "error" in case else "success"
    caveat = (
        ""
        if replayed == ending
        else f"Warning: the call ended in {ending}, but this case ends in {replayed}."
    )
    return laid_out(document), caveat


def _case(
    order: Order, takes: list[Take], ending: str, env: Mapping[str, str], scrubber: Scrubber
) -> JsonObject:
    reached = {scrubber.place_of(take.url) for take in takes if take.ending != "unreachable"}
    down = {scrubber.place_of(take.url) for take in takes} - reached
    script = [_reply(take, scrubber) for take in takes if scrubber.place_of(take.url) in reached]
    # A call that ended in a wait ends in its next request instead, which no machine's speed can change.
    if ending == "cancelled":
        script = [*(script[:-1] if takes[-1].ending == "unanswered" else script), {"fault": "cancel"}]
    elif ending == "timeout" and _STALL not in script:
        script.append(_STALL)
    timeout_ms = _SHORT_TIMEOUT_MS if ending == "timeout" else Timing.timeout_ms
    case: JsonObject = {"name": f"{order.verb}_{ending}", "needs": _needs(order, script)}
    case["style"] = shared_style(order.style, order.verb, scrubber, timeout_ms)
    names = [*keys_of(order.style, env).present, *header_variables(read_api(order.style))]
    case["env"] = {name: f"stand-in-for-{name}" for name in names if env.get(name, "").strip()}
    if order.handle:
        captures = (
            {"captures": scrubber.value(order.handle["captures"])} if "captures" in order.handle else {}
        )
        handle = {
            **order.handle,
            "origin": "{server}",
            "jobId": scrubber.text(order.handle["jobId"]),
            **captures,
        }
        case |= {"op": order.op, "input": {"handle": handle}}
    else:
        case |= {"verb": order.verb, "args": scrubber.value(order.args)}
        if any(order.entry.get("params", {}).get(name, {}).get("hostOnly") for name in order.args):
            case["faces"] = ["function"]
    case["options"] = _options(order, reached | down, scrubber)
    return case | ({"down": sorted(down)} if down else {}) | {"script": script}


def _needs(order: Order, script: list[JsonObject]) -> list[str]:
    troubled = any(
        "fault" in reply or "rawBody" in reply or reply.get("status", 200) >= 400 for reply in script[1:]
    )
    recovers = order.handle or {"fault": "cancel"} in script or (order.entry["mode"] == "async" and troubled)
    more = ["recovery", "clock"] if recovers else ["clock"] if _STALL in script else []
    return ["wire" if is_wire(order.entry) else "download", *more]


def _options(order: Order, contacted: set[str], scrubber: Scrubber) -> JsonObject:
    # Only what was contacted is allowed, so that a URL which the guard refused is refused again.
    allowed = contacted - ({"server"} - {scrubber.place_of(url) for url in order.command.private_origins})
    options: JsonObject = {"allowPrivateOrigins": [f"{{{name}}}" for name in sorted(allowed)]}
    if "output_dir" in order.options:
        options["outputDir"] = "{dir}"
    if "provider_options" in order.options:
        options["providerOptions"] = scrubber.value(order.options["provider_options"])
    if "variant" in order.options:
        options["variant"] = order.options["variant"]
    return options


def _reply(take: Take, scrubber: Scrubber) -> JsonObject:
    if take.ending == "unanswered":
        return _STALL
    if take.ending != "answered" or take.status is None:
        # Part of a reply comes first, since some HTTP libraries resend a GET that got none.
        return {"rawBody": "cut short", "fault": "close", "afterBytes": 1}
    label = take.headers.get("Content-Type")
    body = _body(take.body, label or "", take.status < 300, scrubber)
    headers: dict[str, Any] = {}
    if body and not ("body" in body and label and label.startswith("application/json")):
        headers["Content-Type"] = label and scrubber.text(label)
    if 300 <= take.status < 400 and "Location" in take.headers:
        headers["Location"] = scrubber.value(urljoin(take.url, take.headers["Location"]))
    status = {"status": take.status} if take.status != 200 else {}
    return {**status, **({"headers": headers} if headers else {}), **body}


def _body(data: bytes, label: str, is_success: bool, scrubber: Scrubber) -> JsonObject:
    if not data:
        return {"rawBody": ""}
    if not type_of(data):
        with suppress(ValueError, RecursionError):
            return {"body": scrubber.value(values.parse(data.decode("utf-8-sig", "replace")))}
        with suppress(UnicodeError):
            if not is_success and not re.search("[\0-\b]", text := data.decode()):
                return {"rawBody": scrubber.without_opaque(scrubber.text(text))[:_MAX_ERROR_TEXT]}
        try:
            type_and_extension(BytesIO(data), Label(label))
        except MediaError:
            return {"rawBody": "<html>neither JSON nor media</html>"}
    return {"bytes": scrubber.stand_ins.of(data)}
