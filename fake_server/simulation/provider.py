"""A provider's file, checked and made ready to answer from. docs/fake-server.md describes the format."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError, Location, read_document

from ..script import wildcard
from .request import Request
from .templates import Template, compile_template

BUNDLED = Path(__file__).parent.parent / "providers"

Step = Literal["upload", "start", "poll", "result", "download", "cancel", "other"]
Billing = Literal["billed", "unknown", "free"]

_SETTING_NAMES = ("server", "cdn", "host", "key")
_ERROR_NAMES = ("status", "message", "cdn")
_REPLY_NAMES = (
    *("server", "cdn", "id", "now", "unixTime", "path", "query", "header", "body", "start"),
    *("url", "base64", "bytes", "mimeType", "fileId", "size", "uploadUrl", "uploadName"),
)
_STAND_INS = {"running": "queued", "unknown": "running", "queued": "always", "succeeded": "always"}
_ON_A_JOB = ("poll", "result", "cancel")

# Every provider has these: where its files are fetched, and where a signed URL takes an upload.
_STORAGE: list[dict[str, Any]] = [
    {"request": "GET /files/{id}/{name}", "origin": "cdn", "step": "download"},
    {"request": "PUT /uploads/{id}", "origin": "cdn", "step": "upload", "reply": {}},
    {"request": "POST /uploads/{id}", "origin": "cdn", "step": "upload", "reply": {"status": 204}},
    {"request": "GET /uploads/{id}", "origin": "cdn", "step": "other", "reply": {"bytes": "{bytes}"}},
]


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
        return [state for state in self.replies if state.partition(".")[0] not in (*_STAND_INS, "always")]


@dataclass(frozen=True, eq=False)
class Route:
    step: Step
    origin: str
    method: str
    path: re.Pattern[str]
    when: Mapping[str, Sequence[re.Pattern[str]]]
    requires: Sequence[str]
    view: View | None  # None: that of the job's start
    status: int | None  # in place of 200
    id_from: str
    if_missing: Template | None
    deletes_finished: bool
    # These are for a start.
    sync: bool
    media: str | None
    count_from: str | None
    file_url: Template | None
    billing: Mapping[str, Billing]  # what the provider states, by a job's ending or a start's status

    def matches(self, request: Request, path: str) -> bool:
        found = self.path.fullmatch(path)
        if found is None:
            return False
        if self.path.groups:
            request.path_values = {name: unquote(value) for name, value in found.groupdict().items()}
        for name, patterns in self.when.items():
            value = request.value(name)
            if value is None:
                return False
            text = value if isinstance(value, str) else json.dumps(value, default=str)
            if not any(pattern.fullmatch(text) for pattern in patterns):
                return False
        return True


@dataclass(frozen=True)
class Provider:
    name: str
    environment: Template
    auth: Mapping[str, Sequence[str]]  # where the key may be, and what may stand before it there
    hosts_with_key: Collection[str]  # besides the API's own: "files" and "links"
    base_paths: Sequence[str]
    uses_uuids: bool
    url_lifetime_ms: int
    errors: Mapping[str, Template]
    routes: Sequence[Route] = field(repr=False)

    def route_for(self, request: Request) -> Route | None:
        """The stranger answers for both other origins, since redirects lead there. A base path may be left out."""
        exchange, path = request.exchange, request.path
        method = "GET" if exchange.method == "HEAD" else exchange.method
        for base in self.base_paths:
            if path.startswith(base + "/"):
                path = path.removeprefix(base)
                break
        for route in self.routes:
            is_here = exchange.origin in (route.origin, "stranger")
            if route.method == method and is_here and route.matches(request, path):
                return route
        return None

    @property
    def bad_endings(self) -> list[str]:
        endings = (ending for route in self.routes if route.view for ending in route.view.bad_endings)
        return list(dict.fromkeys(endings))


def provider_names() -> list[str]:
    return sorted(file.stem for file in BUNDLED.glob("*.json"))


def load_provider(name_or_path: str | Path) -> Provider:
    """A bundled provider by its name, or anyone's by its file."""
    file = BUNDLED / f"{name_or_path}.json" if name_or_path in provider_names() else Path(name_or_path)
    if not file.suffix and not file.is_file():
        next_step = f"Give a provider's JSON file, or one of: {', '.join(provider_names())}"
        raise DocumentError(name_or_path, (), "no provider has this name", next_step)
    written = read_document(file)
    schema.check("provider", written, file)
    return _Reader(file, written).provider()


class _Reader:
    def __init__(self, file: Path, written: Mapping[str, Any]) -> None:
        self._file = file
        self._written = written
        self._views = {
            name: self._view(view, ("views", name)) for name, view in written.get("views", {}).items()
        }

    def provider(self) -> Provider:
        written = self._written
        routes = [self._route(route, ("routes", index)) for index, route in enumerate(written["routes"])]
        if not any(route.step == "start" for route in routes):
            raise DocumentError(
                self._file, ("routes",), "no route starts a job", 'Add one with "step": "start"'
            )
        return Provider(
            name=self._file.stem,
            environment=compile_template(
                written.get("environment", {}), _SETTING_NAMES, self._file, ("environment",)
            ),
            auth=written.get("auth", {}),
            hosts_with_key=[name for name, host in _without_notes(written, "hosts") if host.get("getsKey")],
            base_paths=written.get("basePaths", ()),
            uses_uuids=written.get("ids") == "uuid",
            url_lifetime_ms=int(written.get("urlLifetimeMs", 3_600_000)),
            errors={
                status: compile_template(body, _ERROR_NAMES, self._file, ("errors", status))
                for status, body in written["errors"].items()
            },
            routes=[*routes, *(self._route(route, ()) for route in _STORAGE)],
        )

    def _template(self, written: Any, location: Location) -> Template:
        return compile_template(written, _REPLY_NAMES, self._file, location)

    def _view(self, written: Mapping[str, Any], location: Location) -> View:
        shared = written.get("always", {})
        states = {"always": shared} | {state: _laid_over(shared, reply) for state, reply in written.items()}
        return View({state: self._template(reply, (*location, state)) for state, reply in states.items()})

    def _route(self, written: Mapping[str, Any], location: Location) -> Route:
        def template(key: str) -> Template | None:
            return self._template(written[key], (*location, key)) if key in written else None

        method, path = written["request"].split(" ")
        origin, step = written.get("origin", "server"), written["step"]
        if step in (*_ON_A_JOB, "download") and "{id}" not in path and "idFrom" not in written:
            next_step = 'Put {id} in its path, or add "idFrom"'
            raise DocumentError(self._file, location, f"this {step} does not say where the id is", next_step)
        return Route(
            step=step,
            origin=origin,
            method=method,
            path=self._path_pattern(path, (*location, "request")),
            when={name: list(map(wildcard, patterns)) for name, patterns in written.get("when", {}).items()},
            requires=[
                *(self._written.get("requires", ()) if origin == "server" else ()),
                *written.get("requires", ()),
            ],
            view=self._view_of(written, location),
            status=written.get("status"),
            id_from=written.get("idFrom", "path.id"),
            if_missing=template("ifMissing"),
            deletes_finished=written.get("deletesFinished", False),
            sync=written.get("sync", False),
            media=written.get("media"),
            count_from=written.get("countFrom"),
            file_url=template("fileUrl"),
            billing=self._billing(self._written, ()) | self._billing(written, location),
        )

    def _billing(self, written: Mapping[str, Any], location: Location) -> dict[str, Billing]:
        endings = {"cancelled", *(ending for view in self._views.values() for ending in view.bad_endings)}
        for name, _ in _without_notes(written, "billing"):
            if not (name[0].isdigit() or name in endings):
                next_step = f"Use a status, 5xx, or one of: {', '.join(sorted(endings))}"
                where = (*location, "billing", name)
                raise DocumentError(self._file, where, "no job ends in this way", next_step)
        return {name: stated["is"] for name, stated in _without_notes(written, "billing")}

    def _view_of(self, route: Mapping[str, Any], location: Location) -> View | None:
        if "reply" in route:
            return View({"always": self._template(route["reply"], (*location, "reply"))})
        if "view" in route and route["view"] not in self._views:
            next_step = f"Add it to views, which has: {', '.join(self._views) or 'nothing'}"
            raise DocumentError(
                self._file, (*location, "view"), f'no view is named "{route["view"]}"', next_step
            )
        if "view" not in route and route["step"] not in (*_ON_A_JOB, "download"):
            raise DocumentError(
                self._file, location, "this route has nothing to answer with", 'Add "reply" or "view"'
            )
        return self._views.get(route.get("view", ""))

    def _path_pattern(self, path: str, location: Location) -> re.Pattern[str]:
        """`{name}` is one segment, and `{+name}` one or more."""

        def as_pattern(found: re.Match[str]) -> str:
            if found["name"] is None:
                return re.escape(found[0])
            return f"(?P<{found['name']}>{'.+' if found['many'] else '[^/]+'})"

        try:
            return re.compile(re.sub(r"\{(?P<many>\+?)(?P<name>[A-Za-z]+)\}|.", as_pattern, path))
        except re.error:
            raise DocumentError(self._file, location, "the path has one name twice", "Rename one") from None


def _without_notes(written: Mapping[str, Any], key: str) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in written.get(key, {}).items() if not name.startswith("_")]


def _laid_over(shared: Any, own: Any) -> Any:
    """Unlike in a merge patch, null is a value."""
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | {key: _laid_over(shared.get(key), value) for key, value in own.items()}
    return own
