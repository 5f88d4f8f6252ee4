"""The rules that hold in every case, whatever it lists."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from ..casefile.case import JsonObject
from .evidence import Evidence
from .matching import Problem, matches

MIN_SECRET_LENGTH = 8


def judge_invariants(call: JsonObject, styles: list[Any], evidence: Evidence) -> Iterator[Problem]:
    for index, request in enumerate(evidence.requests):
        if request.malformed:
            message = f"is not well-formed HTTP: {request.malformed}"
            yield {"where": f"requests[{index}]", "message": message, "requirement": "REQ-8"}
    yield from _repeated_starts(call, evidence)
    yield from _travelling_keys(call, styles, evidence)


def secrets_of(call: JsonObject) -> dict[str, str]:
    """A variable that holds an endpoint is configuration, not a key."""
    return {
        name: value.strip()
        for name, value in call["env"].items()
        if len(value.strip()) >= MIN_SECRET_LENGTH and not value.startswith("http://")
    }


def _repeated_starts(call: JsonObject, evidence: Evidence) -> Iterator[Problem]:
    seen: Counter[tuple[str, str, str]] = Counter()
    redirected = False
    for index, request in enumerate(evidence.requests):
        if request.body and not redirected:
            line = request.origin, request.method, request.target
            seen[line] += 1
            if seen[line] > 1 and seen[line] > _times_listed(call, list(line)):
                message = (
                    f"repeats {request.method} {request.target}, which a provider would charge for again"
                )
                yield {"where": f"requests[{index}]", "message": message, "requirement": "REQ-7"}
                return
        reply = request.reply
        redirected = bool(
            reply and reply.status in (307, 308) and "location" in map(str.lower, reply.headers)
        )


def _times_listed(call: JsonObject, line: list[str]) -> int:
    listed = call.get("expectRequests", ())
    return sum(matches([each.get("origin", "server"), each["method"], each["path"]], line) for each in listed)


def _travelling_keys(call: JsonObject, styles: list[Any], evidence: Evidence) -> Iterator[Problem]:
    for name, secret in secrets_of(call).items():
        trusted = _origins_trusted_with(name, styles, evidence)
        for index, request in enumerate(evidence.requests):
            if request.origin in trusted:
                continue
            sent = [
                request.target.encode(errors="replace"),
                request.body,
                *map(b": ".join, request.raw_headers),
            ]
            forms = {secret.encode(errors="replace"), quote(secret, safe="", errors="replace").encode()}
            if any(form in text for text in sent for form in forms):
                message = f"carries the value of {name} to {{{request.origin}}}, which is not trusted with it"
                yield {"where": f"requests[{index}]", "message": message, "requirement": "REDIR-6"}
                break


def _origins_trusted_with(variable: str, styles: list[Any], evidence: Evidence) -> set[str]:
    naming = [style for style in styles if re.search(rf"\b{re.escape(variable)}\b", json.dumps(style))]
    trusted = json.dumps([[style.get("baseUrl"), style.get("authOrigins")] for style in naming or styles])
    ports = {name: re.escape(url.rpartition("//")[2]) for name, url in evidence.origins.items()}
    return {name for name, port in ports.items() if re.search(rf"{port}\b", trusted)} or {"server"}
