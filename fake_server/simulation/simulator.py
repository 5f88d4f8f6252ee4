"""Answers requests as a provider would, and notes what each one meant. No I/O."""

import random
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import orjson

from ..clocks import MovableClock
from ..faults import FAULTS, Entry, Moment, is_refusal
from ..script import Exchange, Reply
from . import media
from .injections import Injection, parse_injection
from .jobs import File, Job
from .provider import Provider, Route, Step, View
from .request import Request
from .templates import Facts
from .values import ReplyValues, World

KEY = "sk-mediaconform-fake-7c1e94b0d2a8"
MAX_FILES = 10
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_EXPIRED: Entry = {
    "status": 403,
    "headers": {"Content-Type": "application/xml"},
    "rawBody": "<Error><Code>AccessDenied</Code><Message>Request has expired</Message></Error>",
}


@dataclass(slots=True)
class Visit:
    """A request, as the provider understood it."""

    exchange: Exchange
    step: Step = "other"
    route: Route | None = None
    job: Job | None = None
    injection: Injection | None = None  # the fault that spoilt its reply
    charged: bool = False
    told_end: bool = False  # its reply said that the job is over, well or badly
    gave_result: bool = False  # its reply held the job's file or text, or the file's URL
    gave_links: bool = False  # its reply held a URL of the API


class _Refusal(Exception):
    """Ends a request with this reply."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry


class Simulator:
    overrun = False

    def __init__(self, provider: Provider, origins: Mapping[str, str]) -> None:
        self.provider = provider
        self.clock = MovableClock()
        self.world = World(origins, self.clock, provider.url_lifetime_ms)
        self.journal: list[Exchange] = []
        self.visits: list[Visit] = []
        self.injections: list[Injection] = []
        self._struck: set[int] = set()  # by index in `injections`
        self._random = random.Random()

    def inject(self, fault: str) -> None:
        """Add a fault such as `poll/503/lasting`. Those for one step strike in the order given."""
        self.injections.append(parse_injection(fault, self.provider))

    @property
    def ledger(self) -> list[Job]:
        """The jobs that were charged for, whether or not the client heard of them."""
        return [visit.job for visit in self.visits if visit.charged and visit.job]

    @property
    def unmet_injections(self) -> list[Injection]:
        return [each for index, each in enumerate(self.injections) if index not in self._struck]

    def answer(self, exchange: Exchange) -> Reply:
        visit = Visit(exchange)
        try:
            entry = self._serve(Request(exchange), visit)
        except _Refusal as refusal:
            entry = refusal.entry
        exchange.reply = Reply(entry)
        self.visits.append(visit)
        return exchange.reply

    def _serve(self, request: Request, visit: Visit) -> Entry:
        route = visit.route = self.provider.route_for(request)
        exchange = request.exchange
        if route is None:
            raise self._refusal(404, f"The simulated provider has no {exchange.method} {request.path}")
        visit.step = route.step
        self._admit(request, route)
        # What a redirect leads to is left alone, so that we see what the client does next.
        if self.injections and exchange.origin != "stranger":
            visit.injection = self._strike(route.step)
        fault = FAULTS.get(visit.injection.fault) if visit.injection else None
        if fault is None:
            return self._carry_out(request, route, visit)
        good: Entry = {}
        is_moved = fault.kind == "redirect" and fault.status != 303  # a 303 says that it was carried out
        if not (fault.turns_away or is_moved):
            try:
                good = self._carry_out(request, route, visit)
            except _Refusal as refusal:
                good = refusal.entry
        visit.told_end = visit.gave_result = False
        # A key in the query is left behind, or we would be the ones to leak it.
        query = "&".join(pair for pair in exchange.target.partition("?")[2].split("&") if KEY not in pair)
        elsewhere = f"{self.world.origins['stranger']}{request.path}?{query}".removesuffix("?")
        return fault.spoil(Moment(good, self._error_body(fault.status or 500), elsewhere))

    def _admit(self, request: Request, route: Route) -> None:
        if request.exchange.origin == "server" and not self._has_the_key(request):
            raise self._refusal(401, "The API key is missing or wrong")
        for name in route.requires:
            if request.value(name) is None:
                raise self._refusal(400, f"{name} is required")

    def _has_the_key(self, request: Request) -> bool:
        for place, prefixes in self.provider.auth.items():
            given = request.value(place)
            if isinstance(given, str) and given.endswith(KEY) and given.removesuffix(KEY) in prefixes:
                return True
        return not self.provider.auth

    def _strike(self, step: str) -> Injection | None:
        for index, injection in enumerate(self.injections):
            if injection.step == step and (injection.lasting or index not in self._struck):
                self._struck.add(index)
                return injection
        return None

    def _carry_out(self, request: Request, route: Route, visit: Visit) -> Entry:
        if route.step == "start":
            return self._start(request, route, visit)
        id = request.value(route.id_from)
        id = None if id is None else str(id)
        if route.step == "download":
            file_id = (id or "").partition(".")[0]  # it may be given as a file's name
            return self._download(request, route, visit, self.world.files.get(file_id))
        if route.step == "upload":
            id = id or self._new_id()
            self.world.uploads[id] = request.upload
        if route.step in ("upload", "other"):
            if id and id not in self.world.uploads:
                raise self._missing(request, route, "upload")
            return self._render(route, route.view, "always", ReplyValues(self.world, request, id))
        job = visit.job = self.world.jobs.get(id or "")
        if job is None:
            raise self._missing(request, route, "job")
        if route.step == "cancel":
            self._cancel(job, route)
        elif visit.injection is None:
            job.poll(self.clock.now_ms())
        is_unknown = visit.injection and visit.injection.fault == "unknown_status"
        return self._show(request, route, visit, job, "unknown" if is_unknown else job.state)

    def _start(self, request: Request, route: Route, visit: Visit) -> Entry:
        injection = self._strike("job") if self.injections else None
        fault = injection.fault if injection else None
        files = [] if fault == "no_result" else self._new_files(request, route)
        job = visit.job = Job(self._new_id(), route, request, files)
        if fault == "links_elsewhere":
            job.links_origin = "stranger"
        elif fault and fault != "no_result":
            job.ending = "running" if fault == "endless" else fault
        if route.sync:
            job.state = job.ending
        self.world.jobs[job.id] = self.world.unfinished[job.id] = job
        if route.sync and job.state != "succeeded" and route.view and job.state not in route.view.bad_endings:
            entry = self._refusal(500).entry  # it has no other way to say so
        else:
            entry = self._show(request, route, visit, job, job.state)
        visit.charged = not is_refusal(entry.get("status", 200))
        return entry

    def _new_files(self, request: Request, route: Route) -> list[File]:
        if route.media is None:
            return []
        asked = request.value(route.count_from) if route.count_from else None
        if asked is not None and str(asked) not in map(str, range(1, MAX_FILES + 1)):
            raise self._refusal(400, f"{route.count_from} must be from 1 to {MAX_FILES}")
        files = []
        for _ in range(int(asked or 1)):
            file = File(self._token(), media.generate(route.media, len(self.world.files)))
            self.world.files[file.id] = file
            files.append(file)
        return files

    def _cancel(self, job: Job, route: Route) -> None:
        if not job.has_ended:
            job.state = "cancelled"
        elif route.deletes_finished:
            del self.world.jobs[job.id]
            for file in job.files:
                del self.world.files[file.id]

    def _show(self, request: Request, route: Route, visit: Visit, job: Job, state: str) -> Entry:
        if job.has_ended:
            self.world.unfinished.pop(job.id, None)
        values = ReplyValues(self.world, request, job.id, job, job.files[0] if job.files else None)
        entry = self._render(route, route.view or job.start.view, state, values)
        visit.told_end = job.has_ended and state == job.state
        visit.gave_result = state == "succeeded" and (values.gave_a_file or job.start.media is None)
        visit.gave_links = "server" in values.used
        return entry

    def _render(self, route: Route, view: View | None, state: str, values: ReplyValues) -> Entry:
        assert view, "a provider is loaded only if these routes have one"
        template = view.reply_for(state, values.job.start.media if values.job else None)
        entry: dict[str, Any] = {"status": route.status or 200, **template(values)}
        if "body" in entry:
            try:
                entry["bytes"] = orjson.dumps(entry.pop("body"))  # ten times as quick as json on base64
            except orjson.JSONEncodeError as error:  # it would echo a value such as half a character
                raise self._refusal(400, f"The request has a value that is not allowed: {error}") from None
            entry["headers"] = {"Content-Type": "application/json", **entry.get("headers", {})}
        elif "rawBody" in entry:
            entry["rawBody"] = str(entry["rawBody"])
        elif "bytes" in entry:
            entry["bytes"] = entry["bytes"] or b""
        return entry

    def _download(self, request: Request, route: Route, visit: Visit, file: File | None) -> Entry:
        if file is None:
            raise self._missing(request, route, "file")
        if visit.injection and visit.injection.fault == "expired":
            file.expires_at_ms = 0
            return _EXPIRED
        is_signed = request.value("query.signature") == file.signature
        if route.origin == "cdn" and not (is_signed and self.clock.now_ms() < file.expires_at_ms):
            return _EXPIRED
        return {"headers": {"Content-Type": file.media.mime_type}, "bytes": file.media.data}

    def _missing(self, request: Request, route: Route, what: str) -> _Refusal:
        if route.if_missing:
            return _Refusal(route.if_missing(ReplyValues(self.world, request)))
        return self._refusal(404, f"There is no such {what}")

    def _refusal(self, status: int, message: str = "") -> _Refusal:
        return _Refusal({"status": status, "body": self._error_body(status, message)})

    def _error_body(self, status: int, message: str = "") -> Any:
        errors = self.provider.errors
        facts = {"status": status, "message": message or _PHRASES.get(status, "Something went wrong")}
        return errors.get(str(status), errors["default"])(Facts(facts))

    def _token(self) -> str:
        return f"{self._random.getrandbits(96):024x}"

    def _new_id(self) -> str:
        return str(uuid.uuid4()) if self.provider.uses_uuids else self._token()
