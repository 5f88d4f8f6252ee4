"""What the judge must know of a style to tell what a request was for, and what a reply said.

It is read from the style as the case wrote it, so an origin is a name such as `server`.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import rfc8785

from mediaconform.fake_server.script import wildcard

from .setting import ORIGINS, is_time

DEFAULT_INTERVAL_MS = 5_000
DEFAULT_TIMEOUT_MS = 600_000

_SLOT = re.compile(r"\{\+?[\w.]+\}")
_BASE_URL = re.compile(r"\{(\w+)\}(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True)
class Endpoint:
    origin: str
    method: str
    path: re.Pattern[str]

    def matches(self, origin: str, method: str, target: str) -> bool:
        same_place = origin == self.origin and self.path.fullmatch(target.partition("?")[0]) is not None
        return same_place and method == self.method


@dataclass(frozen=True)
class Condition:
    """A value in a reply: one of `values`, or with none, anything."""

    paths: tuple[str, ...]
    values: tuple[Any, ...] | None

    def holds(self, reply: Any) -> bool:
        found = [value for path in self.paths for value in values_at(reply, path)]
        if self.values is None:
            return any(value != "" for value in found)
        return any(value in self.values or _as_text(value) in map(_as_text, self.values) for value in found)


@dataclass(frozen=True)
class EntryFacts:
    is_async: bool
    gives_text: bool
    starts: tuple[Endpoint, ...]
    poll: Endpoint | None  # None also where a reply gives the poll's URL
    poll_url_paths: tuple[str, ...]  # where in the start's reply that URL is
    has_queue: bool  # then a round may hold two polls
    id_path: str | None
    done: tuple[Condition, ...]
    failed: tuple[Condition, ...]
    result_path: str | None  # None in a wire entry, whose output the judge does not read
    interval_ms: float
    timeout_ms: float


@dataclass(frozen=True)
class StyleFacts:
    variables: frozenset[str]
    trusted_origins: frozenset[str]
    ok_code: Condition | None
    entries: Mapping[str, EntryFacts]

    def has_envelope_error(self, reply: Any) -> bool:
        if self.ok_code is None or any(isinstance(code, list) for code in self.ok_code.values or ()):
            return False  # we read an array as its elements, and so cannot tell
        return Condition(self.ok_code.paths, None).holds(reply) and not self.ok_code.holds(reply)


def facts_of(styles: Sequence[Any]) -> tuple[StyleFacts, ...]:
    """A style that is malformed on purpose has no facts: a port may do nothing with it."""
    facts = []
    for style in styles:
        with suppress(LookupError, TypeError, AttributeError):
            facts.append(_style(style))
    return tuple(facts)


def values_at(value: Any, path: str) -> list[Any]:
    """What a path or a selector finds. An array stands for its elements, and null for nothing."""
    found = [value]
    for segment in path.split(".") if path else ():
        found = [inner for outer in found for inner in _step_into(outer, segment)]
    while any(isinstance(item, list) for item in found):
        found = [inner for outer in found for inner in (outer if isinstance(outer, list) else [outer])]
    return [item for item in found if item is not None]


def _step_into(value: Any, segment: str) -> list[Any]:
    if isinstance(value, dict):
        if segment in value:
            return [value[segment]]
        return list(value.values()) if segment in ("*", "{id}") else []
    if isinstance(value, list) and segment.isascii() and segment.isdigit():
        return value[int(segment) : int(segment) + 1]
    return value if isinstance(value, list) and segment == "*" else []


def _as_text(value: Any) -> str:
    if not (isinstance(value, float) and math.isfinite(value)):
        return str(value)
    return str(int(value)) if value.is_integer() else rfc8785.dumps(value).decode()


def _style(style: Mapping[str, Any]) -> StyleFacts:
    earlier = [entry.get("earlier", {}) for verb, entry in style["verbs"].items() if verb[0] not in "_$"]
    trusted = [*(api.get("baseUrl", "") for api in [style, *earlier]), *style.get("authOrigins", ())]
    keys = [name for api in [style, *earlier] for name in api.get("auth", {}).get("env", ())]
    in_headers = [name for value in style.get("headers", {}).values() for name in _VARIABLE.findall(value)]
    envelope = style.get("errorEnvelope")
    return StyleFacts(
        variables=frozenset([*in_headers, *keys]),
        trusted_origins=frozenset(name for name in ORIGINS if any(f"{{{name}}}" in url for url in trusted)),
        ok_code=envelope and Condition((envelope["codePath"],), tuple(envelope["okValues"])),
        entries={
            verb: _entry(entry, style["baseUrl"])
            for verb, entry in style["verbs"].items()
            if verb[0] not in "_$"
        },
    )


def _entry(entry: Mapping[str, Any], base_url: str) -> EntryFacts:
    poll = entry.get("poll", {})
    starts = [entry["start"], *(variant["start"] for variant in entry.get("variants", ()))]
    captured = entry["start"].get("capture", {}).get(poll.get("url", "").strip("{}"), ())
    return EntryFacts(
        is_async=entry["mode"] == "async",
        gives_text=entry["kind"] == "text",
        starts=tuple(_endpoint(start, "POST", base_url) for start in starts),
        poll=_endpoint(poll, "GET", base_url) if "path" in poll else None,
        poll_url_paths=_paths(captured),
        has_queue="queue" in entry,
        id_path=entry.get("idPath"),
        done=tuple(_conditions(entry, "done")),
        failed=(*_conditions(entry, "failed"), *_conditions(entry, "refused")),
        result_path=entry.get("resultPath"),
        interval_ms=poll["intervalMs"] if is_time(poll.get("intervalMs")) else DEFAULT_INTERVAL_MS,
        timeout_ms=poll["timeoutMs"] if is_time(poll.get("timeoutMs")) else DEFAULT_TIMEOUT_MS,
    )


def _endpoint(step: Mapping[str, Any], default_method: str, base_url: str) -> Endpoint:
    base = _BASE_URL.match(base_url)
    origin, prefix = (base[1], base[2].rstrip("/")) if base else ("server", "")
    path = wildcard(_SLOT.sub("*", prefix + step["path"]).partition("?")[0])
    return Endpoint(origin, step.get("method", default_method).upper(), path)


def _conditions(entry: Mapping[str, Any], name: str) -> Iterator[Condition]:
    poll = entry.get("poll", {})
    if name in poll and "statusPath" in poll:
        yield Condition((poll["statusPath"],), tuple(poll[name]))
    for written in entry.get(name, ()):
        if not written.get("ifEmpty"):
            yield Condition(_paths(written["path"]), tuple(written["in"]) if "in" in written else None)


def _paths(selector: str | Sequence[str]) -> tuple[str, ...]:
    return (selector,) if isinstance(selector, str) else tuple(selector)
