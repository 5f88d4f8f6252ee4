"""A simulated provider, ready to answer from."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote

from .request import Request
from .templates import Template

Step = Literal["upload", "start", "poll", "result", "download", "cancel", "other", "webhook"]
Billing = Literal["billed", "unknown", "free"]

FLAGGED = "flagged"  # an ending that looks like a success, but whose image is black
EMPTY_FIELD = "empty_field"  # a second way to show a success

Conditions = Mapping[str, Sequence[re.Pattern[str]]]  # by the name of a value

_STAND_INS = {"running": "queued", "unknown": "running", "queued": "always", "succeeded": "always"}


@dataclass(frozen=True)
class View:
    """How a job is shown in each of its states."""

    replies: Mapping[str, Template]

    def reply_for(self, state: str, media: str | None) -> Template:
        """A state that is not listed borrows a reply: an ending that of `failed`, and at last that of `always`."""
        found = self.replies.get(f"{state}.{media}") or self.replies.get(state)
        stand_in = "always" if state == "failed" else _STAND_INS.get(state, "failed")
        return found or self.reply_for(stand_in, media)

    @property
    def bad_endings(self) -> list[str]:
        others = (*_STAND_INS, "always", EMPTY_FIELD)
        return [state for state in self.replies if state.partition(".")[0] not in others]

    def job_faults(self, start: "Route") -> list[str]:
        """Those that it can show of a job that was started so."""
        names = [*self.bad_endings, *([EMPTY_FIELD] if EMPTY_FIELD in self.replies else [])]
        return [name for name in names if start.can_meet(name)]


@dataclass(frozen=True)
class Webhook:
    url_from: str
    events_from: str | None  # a list of the events that the client wants
    end_events: Collection[str]  # those that a job's end counts as
    view: View | None
    scheme: str
    signs: Template
    headers: Template

    def url_in(self, request: Request) -> str | None:
        url, events = request.value(self.url_from), self.events_from and request.value(self.events_from)
        wants_the_end = not isinstance(events, list) or any(event in events for event in self.end_events)
        return url if url and isinstance(url, str) and wants_the_end else None


@dataclass(frozen=True, eq=False)
class Route:
    step: Step
    origin: str
    method: str
    path: re.Pattern[str]
    when: Conditions
    unless: Conditions
    finds: Mapping[str, tuple[str, Sequence[re.Pattern[str]]]]  # in which object, and what its item is like
    requires: Sequence[str]
    view: View | None  # None: that of the job's start
    status: int | None  # in place of 200
    id_from: str
    if_missing: Template | None
    deletes_finished: bool
    deletes_cancelled: bool
    needs_key: bool
    as_events: bool
    listing: Template | None  # the reply around the jobs, if it shows them all
    socket: tuple[str, str] | None  # the values that name its client, here and in a start
    # These are for a start.
    sync: bool
    media: str | None
    count_from: str | None
    format_from: str | None
    waits_if: Conditions
    file_url: Template | None
    billing: Mapping[str, Billing]  # what the provider states, by a job's ending or a start's status

    def can_meet(self, job_fault: str) -> bool:
        return {"slow": not self.sync, FLAGGED: self.media == "png"}.get(job_fault, True)

    def matches(self, request: Request, path: str) -> bool:
        found = self.path.fullmatch(path)
        if found is None:
            return False
        if self.path.groups:
            request.path_values = {name: unquote(value) for name, value in found.groupdict().items()}
        if not _hold(self.when, request) or (self.unless and _hold(self.unless, request)):
            return False
        if self.finds:
            keys = {name: _key_of(request.value(place), like) for name, (place, like) in self.finds.items()}
            request.found = {name: key for name, key in keys.items() if key is not None}
        return True

    def waits_for(self, request: Request) -> bool:
        return bool(self.waits_if) and _hold(self.waits_if, request)


def _hold(conditions: Conditions, request: Request) -> bool:
    return all(_is_like(request.value(name), patterns) for name, patterns in conditions.items())


def _is_like(value: object, patterns: Sequence[re.Pattern[str]]) -> bool:
    if value is None:
        return False
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    return any(pattern.fullmatch(text) for pattern in patterns)


def _key_of(items: object, patterns: Sequence[re.Pattern[str]]) -> str | None:
    """Of the first item that is like the first pattern, or else like the second, and so on."""
    pairs = items.items() if isinstance(items, dict) else ()
    return next((key for pattern in patterns for key, item in pairs if _is_like(item, [pattern])), None)


@dataclass(frozen=True)
class Provider:
    name: str
    environment: Template
    auth: Mapping[str, Sequence[str]]  # where the key may be, and what may stand before it there
    key_prefix: str | None  # how its real keys begin
    host_names: Mapping[str, Sequence[str]]  # of "api", "files" and "links"
    local_port: int | None  # where it listens by default, if people run it themselves
    hosts_with_key: Collection[str]  # besides the API's own: "files" and "links"
    base_paths: Sequence[re.Pattern[str]]
    wrong_key_status: int
    uses_uuids: bool
    url_lifetime_ms: int
    errors: Mapping[str, Template]
    webhook: Webhook | None
    routes: Sequence[Route] = field(repr=False)

    def route_for(self, request: Request) -> Route | None:
        """The stranger answers for both other origins, since redirects lead there. A base path may be left out."""
        exchange, path = request.exchange, request.path
        method = "GET" if exchange.method == "HEAD" else exchange.method
        for base in self.base_paths:
            if found := base.match(path):
                path = path[found.end() :]
                break
        for route in self.routes:
            is_here = exchange.origin in (route.origin, "stranger")
            if route.method == method and is_here and route.matches(request, path):
                return route
        return None

    def keys_in(self, request: Request) -> list[str]:
        """What stands where this provider looks for its key."""
        keys: list[str] = []
        for place, prefixes in self.auth.items():
            if isinstance(given := request.value(place), str):
                keys += (given.removeprefix(prefix) for prefix in prefixes if given.startswith(prefix))
        return [key for key in keys if key.strip()]

    @property
    def bad_endings(self) -> list[str]:
        return list(dict.fromkeys(ending for view in self._views for ending in view.bad_endings))

    @property
    def has_empty_fields(self) -> bool:
        return any(EMPTY_FIELD in view.replies for view in self._views)

    @property
    def _views(self) -> list[View]:
        return [route.view for route in self.routes if route.view]
