"""A style's JSON, read once into frozen values. A key's default is here, and its shape in the style schema."""

import re
from collections.abc import Collection, Mapping
from dataclasses import FrozenInstanceError, dataclass

from .errors import MediaError
from .values import JsonObject

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


class Frozen:
    """A value that reads itself from a style's JSON. Calls share it, so an attribute can be set only once."""

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self):
            raise FrozenInstanceError(f"cannot assign to {name}")
        super().__setattr__(name, value)


class Envelope(Frozen):
    def __init__(self, envelope: JsonObject) -> None:
        self.code_path: str = envelope["codePath"]
        self.ok_values = tuple(envelope["okValues"])
        self.message_path: str = envelope.get("messagePath", "")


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


class CoreStep(Frozen):
    def __init__(self, step: JsonObject, default_method: str) -> None:
        self.method: str = step.get("method", default_method)
        self.path: str = step.get("path", "")


class CoreEntry(Frozen):
    def __init__(self, verb: str, entry: JsonObject) -> None:
        for name, path in entry["args"].items():
            if not path:
                raise MediaError("invalid_style", f'style: empty path for argument "{name}"')
        poll = entry.get("poll", {})
        self.verb = verb
        self.kind: str = entry["kind"]
        self.is_async: bool = entry["mode"] == "async"
        self.timing = read_timing(poll)
        self.start = CoreStep(entry["start"], "POST")
        self.defaults: JsonObject = entry.get("defaults", {})
        self.argument_paths: Mapping[str, str] = entry["args"]
        self.accepted: Collection[str] = self.argument_paths.keys()
        self.id_path: str = entry.get("idPath", "")
        self.poll = CoreStep(poll, "GET")
        self.status_path: str = poll.get("statusPath", "")
        self.done: Collection[str] = tuple(poll.get("done", ()))
        self.failed: Collection[str] = tuple(poll.get("failed", ()))
        self.error_path: str = poll.get("errorPath", "")
        self.result_path: str = entry["resultPath"]
        self.cancel = CoreStep(entry["cancel"], "POST") if "cancel" in entry else None  # for `recovery`


def read_api(style: JsonObject) -> Api:
    envelope = style.get("errorEnvelope")
    return Api(style["baseUrl"], style.get("headers", {}), Envelope(envelope) if envelope else None)


def read_timing(poll: JsonObject) -> Timing:
    def positive(key: str, default: int) -> int:
        return int(poll[key]) if (poll.get(key) or 0) > 0 else default

    return Timing(positive("intervalMs", Timing.interval_ms), positive("timeoutMs", Timing.timeout_ms))
