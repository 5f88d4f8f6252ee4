"""A style's JSON, read once into frozen values. A key's default is here, and its shape in the style schema."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from .errors import MediaError
from .values import JsonObject

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


@dataclass(frozen=True)
class Envelope:
    code_path: str
    ok_values: tuple[Any, ...]
    message_path: str


@dataclass(frozen=True)
class Api:
    """What all the verbs of a style share."""

    base_url: str
    headers: Mapping[str, str]
    envelope: Envelope | None = None

    def url(self, path: str) -> str:
        return self.base_url.rstrip("/") + path

    def headers_with(self, env: Mapping[str, str]) -> dict[str, str]:
        return {
            name: VARIABLE.sub(lambda variable: env.get(variable[1], ""), value)
            for name, value in self.headers.items()
        }


@dataclass(frozen=True)
class Timing:
    interval_ms: int = 5_000
    timeout_ms: int = 600_000


@dataclass(frozen=True)
class CoreStep:
    method: str
    path: str


@dataclass(frozen=True)
class CoreEntry:
    verb: str
    kind: str
    is_async: bool
    timing: Timing
    start: CoreStep
    defaults: JsonObject
    argument_paths: Mapping[str, str]
    id_path: str
    poll: CoreStep
    status_path: str
    done: tuple[str, ...]
    failed: tuple[str, ...]
    error_path: str
    result_path: str
    cancel: CoreStep | None  # only `recovery` sends it

    @property
    def accepted(self) -> Collection[str]:
        return self.argument_paths.keys()


def read_api(style: JsonObject) -> Api:
    envelope = None
    if given := style.get("errorEnvelope"):
        envelope = Envelope(given["codePath"], tuple(given["okValues"]), given.get("messagePath", ""))
    return Api(style["baseUrl"], style.get("headers", {}), envelope)


def read_core_entry(verb: str, entry: JsonObject) -> CoreEntry:
    for name, path in entry["args"].items():
        if not path:
            raise MediaError("invalid_style", f'style: empty path for argument "{name}"')
    poll = entry.get("poll", {})
    return CoreEntry(
        verb=verb,
        kind=entry["kind"],
        is_async=entry["mode"] == "async",
        timing=read_timing(poll),
        start=_read_step(entry["start"], "POST"),
        defaults=entry.get("defaults", {}),
        argument_paths=entry["args"],
        id_path=entry.get("idPath", ""),
        poll=_read_step(poll, "GET"),
        status_path=poll.get("statusPath", ""),
        done=tuple(poll.get("done", ())),
        failed=tuple(poll.get("failed", ())),
        error_path=poll.get("errorPath", ""),
        result_path=entry["resultPath"],
        cancel=_read_step(entry["cancel"], "POST") if "cancel" in entry else None,
    )


def read_timing(poll: JsonObject) -> Timing:
    def positive(key: str, default: int) -> int:
        return int(poll[key]) if (poll.get(key) or 0) > 0 else default

    return Timing(positive("intervalMs", Timing.interval_ms), positive("timeoutMs", Timing.timeout_ms))


def _read_step(step: JsonObject, default_method: str) -> CoreStep:
    return CoreStep(step.get("method", default_method), step.get("path", ""))
