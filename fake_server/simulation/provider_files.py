"""Reads and checks a provider's file. docs/fake-server.md describes the format."""

import difflib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError, Location, read_document

from ..script import wildcard
from .provider import EMPTY_FIELD, Billing, Conditions, Provider, Route, View, Webhook
from .templates import Template, compile_template

BUNDLED = Path(__file__).parent.parent / "providers"

_GIVES_A_FILE = re.compile(r"\{(url|base64|bytes|fileId)\}")
_LIKE_SUCCEEDED = ("success", "successful", "done", "complete", "completed", "finished", "ready", "ok")
_SETTING_NAMES = ("server", "cdn", "host", "key", "webhookSecret")
_SIGNED_NAMES = ("id", "messageId", "timestamp", "body", "bodySha256")
_ERROR_NAMES = ("status", "message", "cdn")
_REPLY_NAMES = (
    *("server", "cdn", "id", "now", "unixTime", "path", "query", "header", "body", "start"),
    *("url", "base64", "bytes", "mimeType", "fileId", "size", "uploadUrl", "uploadName"),
    *("webhookSecret", "webhookPublicKey", "newId", "format", "chat"),
)
_ON_A_JOB = ("poll", "result", "cancel")

# Every provider has these: where its files are fetched, and where a signed URL takes an upload.
_STORAGE: list[dict[str, Any]] = [
    {"request": "GET /files/{id}/{name}", "origin": "cdn", "step": "download"},
    {"request": "PUT /uploads/{id}", "origin": "cdn", "step": "upload", "reply": {}},
    {"request": "POST /uploads/{id}", "origin": "cdn", "step": "upload", "reply": {"status": 204}},
    {"request": "GET /uploads/{id}", "origin": "cdn", "step": "other", "reply": {"bytes": "{bytes}"}},
]


def provider_names() -> list[str]:
    return sorted(file.stem for file in BUNDLED.glob("*.json"))


def load_provider(name_or_path: str | Path) -> Provider:
    """A bundled provider by its name, or anyone's by its file."""
    file = BUNDLED / f"{name_or_path}.json" if name_or_path in provider_names() else Path(name_or_path)
    if not file.suffix and not file.is_file():
        next_step = f"Give a provider's JSON file, or one of: {', '.join(provider_names())}"
        raise DocumentError(name_or_path, (), "no provider has this name", next_step)
    written = read_document(file)
    if isinstance(written, dict) and "extends" in written:
        written = _extended(written, file)
    schema.check("provider", written, file)
    return _Reader(file, written).provider()


def with_the_bundled(main: Provider | None) -> list[Provider]:
    """`main` comes first, and takes the place of a bundled provider of its name."""
    others = [load_provider(name) for name in provider_names() if not (main and main.name == name)]
    return [main, *others] if main else others


def _extended(written: dict[str, Any], file: Path) -> Any:
    """Its own routes come first, so that they match first, and an error in one has its true place."""
    if written["extends"] not in provider_names():
        next_step = f"Give one of: {', '.join(provider_names())}"
        raise DocumentError(file, ("extends",), "no bundled provider has this name", next_step)
    base = read_document(BUNDLED / f"{written['extends']}.json")
    routes = written.get("routes", [])
    return _laid_over(base, written) | {
        "routes": [*routes, *base["routes"]] if isinstance(routes, list) else routes
    }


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
            key_prefix=written.get("keyPrefix"),
            host_names={
                name: host["names"] for name, host in _without_notes(written, "hosts") if host.get("names")
            },
            local_port=written.get("localPort") and int(written["localPort"]),
            hosts_with_key=[name for name, host in _without_notes(written, "hosts") if host.get("getsKey")],
            base_paths=[
                re.compile("[^/]+".join(map(re.escape, base.split("*"))) + "(?=/)")
                for base in written.get("basePaths", ())
            ],
            wrong_key_status=int(written.get("wrongKeyStatus", 401)),
            uses_uuids=written.get("ids") == "uuid",
            url_lifetime_ms=int(written.get("urlLifetimeMs", 3_600_000)),
            errors={
                status: compile_template(body, _ERROR_NAMES, self._file, ("errors", status))
                for status, body in written["errors"].items()
            },
            webhook=self._webhook(written["webhook"]) if "webhook" in written else None,
            routes=[*routes, *(self._route(route, ()) for route in _STORAGE)],
        )

    def _webhook(self, written: Mapping[str, Any]) -> Webhook:
        header_names = ("id", "messageId", "timestamp", "signature")
        return Webhook(
            url_from=written["urlFrom"],
            events_from=written.get("eventsFrom"),
            end_events=written.get("endEvents", ()),
            view=self._view_of(written, ("webhook",)),
            scheme=written["scheme"],
            signs=compile_template(written["signs"], _SIGNED_NAMES, self._file, ("webhook", "signs")),
            headers=compile_template(written["headers"], header_names, self._file, ("webhook", "headers")),
        )

    def _template(self, written: Any, location: Location) -> Template:
        return compile_template(written, _REPLY_NAMES, self._file, location)

    def _view(self, written: Mapping[str, Any], location: Location) -> View:
        shared = written.get("always", {})
        self._check_states(written, location)
        states = {"always": shared} | {state: _laid_over(shared, reply) for state, reply in written.items()}
        if EMPTY_FIELD in written:
            for state in [state for state in states if state.startswith("succeeded")]:
                odd = state.replace("succeeded", EMPTY_FIELD)
                states[odd] = _laid_over(states[state], written.get(odd, written[EMPTY_FIELD]))
        return View({state: self._template(reply, (*location, state)) for state, reply in states.items()})

    def _check_states(self, view: Mapping[str, Any], location: Location) -> None:
        """Any other name is a bad ending, so a misspelt state would load in silence, and no job would ever reach it."""
        names = {state.partition(".")[0] for state in view}
        for state, reply in view.items():
            lacking = [known for known in ("always", "queued", "running", "succeeded") if known not in names]
            meant = difflib.get_close_matches(state, lacking, 1, 0.8)
            is_a_success = state in _LIKE_SUCCEEDED or _GIVES_A_FILE.search(json.dumps(reply))
            if (
                "succeeded" in lacking
                and is_a_success
                and state not in ("always", "queued", "running", "unknown")
            ):
                meant = [] if _GIVES_A_FILE.search(json.dumps(view.get("always"))) else ["succeeded"]
            if meant:
                problem = f'no job is ever in the state "{state}", unless it is made to end badly'
                raise DocumentError(self._file, (*location, state), problem, f'Change it to "{meant[0]}"')

    def _route(self, written: Mapping[str, Any], location: Location) -> Route:
        def template(key: str) -> Template | None:
            return self._template(written[key], (*location, key)) if key in written else None

        method, path = written["request"].split(" ")
        origin, step = written.get("origin", "server"), written["step"]
        if (
            step in (*_ON_A_JOB, "download")
            and "{id}" not in path
            and written.keys().isdisjoint(("idFrom", "list"))
        ):
            next_step = 'Put {id} in its path, or add "idFrom"'
            raise DocumentError(self._file, location, f"this {step} does not say where the id is", next_step)
        return Route(
            step=step,
            origin=origin,
            method=method,
            path=self._path_pattern(path, (*location, "request")),
            when=_conditions(written.get("when", {})),
            unless=_conditions(written.get("unless", {})),
            finds={
                name: (each["in"], list(map(wildcard, each["like"])))
                for name, each in written.get("finds", {}).items()
            },
            requires=[
                *(self._written.get("requires", ()) if origin == "server" else ()),
                *written.get("requires", ()),
            ],
            view=self._view_of(written, location),
            status=written.get("status"),
            id_from=written.get("idFrom", "path.id"),
            if_missing=template("ifMissing"),
            deletes_finished=written.get("deletesFinished", False),
            needs_key=written.get("needsKey", True),
            deletes_cancelled=written.get("deletesCancelled", False),
            as_events=written.get("asEvents", False),
            listing=compile_template(written["list"], ("jobs", "jobsMerged"), self._file, (*location, "list"))
            if "list" in written
            else None,
            socket=(written["socket"]["clientFrom"], written["socket"]["ownerFrom"])
            if "socket" in written
            else None,
            sync=written.get("sync", False),
            media=written.get("media"),
            count_from=written.get("countFrom"),
            format_from=written.get("formatFrom"),
            waits_if=_conditions(written.get("waitsIf", {})),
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


def _conditions(written: Mapping[str, list[str]]) -> Conditions:
    return {name: list(map(wildcard, patterns)) for name, patterns in written.items()}


def _without_notes(written: Mapping[str, Any], key: str) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in written.get(key, {}).items() if not name.startswith("_")]


def _laid_over(shared: Any, own: Any) -> Any:
    """Unlike in a merge patch, null is a value."""
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | {key: _laid_over(shared.get(key), value) for key, value in own.items()}
    return own
