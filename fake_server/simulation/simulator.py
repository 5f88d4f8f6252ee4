"""Answers requests as a provider would, and notes what each one meant. No I/O."""

import random
import uuid
from collections import Counter
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote, urljoin

import orjson

from ..clocks import Clock
from ..faults import Entry, Fault, Moment, own_status
from ..script import Exchange, Reply
from . import media
from .injections import EARLIER_JOB_ID, Disturbance, Injection, parse_injection
from .jobs import File, Job
from .provider import Provider, Route, View
from .request import Request
from .templates import Facts
from .values import Holdings, ReplyValues
from .visits import Visit

KEY = "sk-mediaconform-fake-7c1e94b0d2a8"
MAX_FILES = 10
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_EXPIRED: Entry = {
    "status": 403,
    "headers": {"Content-Type": "application/xml"},
    "rawBody": "<Error><Code>AccessDenied</Code><Message>Request has expired</Message></Error>",
}


class _Refusal(Exception):
    """Ends a request with this reply."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry


class Simulator:
    """With a `seed`, its ids are the same each time."""

    def __init__(
        self,
        provider: Provider,
        origins: Mapping[str, str],
        clock: Clock,
        disturbance: Disturbance,
        seed: int | None = None,
    ) -> None:
        self.provider = provider
        self.clock = clock
        self.holdings = Holdings(origins, clock, provider.url_lifetime_ms, random.Random(seed))
        self.journal: list[Exchange] = []
        self.visits: list[Visit] = []
        self.injections = list(disturbance.injections)
        self._struck: set[int] = set()  # by index in `injections`
        self._requests_at: Counter[str] = Counter()  # by step
        self._redirects: dict[str, Visit] = {}  # by the URL that each reply has pointed to
        if disturbance.earlier_job:
            self._add_earlier_job(disturbance.earlier_job)

    def inject(self, fault: str) -> None:
        """Add a fault such as `poll/503/lasting`. Those for one step strike in the order given."""
        self.injections.append(parse_injection(fault, self.provider))

    @property
    def ledger(self) -> list[Job]:
        """The jobs that were, or may have been, charged for, whether or not the client heard of them."""
        started = (visit.job for visit in self.visits if visit.started_job and visit.job)
        return [job for job in started if job.billing != "free"]

    @property
    def unmet_injections(self) -> list[Injection]:
        return [each for index, each in enumerate(self.injections) if index not in self._struck]

    def answer(self, exchange: Exchange) -> Reply:
        visit = Visit(self.provider, Request(exchange))
        url = self.holdings.origins[exchange.origin] + exchange.target
        if self._redirects and (earlier := self._redirects.pop(unquote(url), None)):
            visit.redirected_from, visit.redirects = earlier, earlier.redirects + 1
        try:
            entry = self._serve(visit)
        except _Refusal as refusal:
            entry = refusal.entry
        exchange.reply = Reply(entry)
        if location := exchange.reply.headers.get("Location"):
            self._redirects[unquote(urljoin(url, location))] = visit
        self.visits.append(visit)
        return exchange.reply

    def _add_earlier_job(self, state: str) -> None:
        route = next(each for each in self.provider.routes if each.step == "start" and not each.sync)
        request = Request(Exchange(0, "server", route.method, ""))
        job = Job(EARLIER_JOB_ID, route, request, self._new_files(request, route), state=state)
        self.holdings.jobs[job.id] = job

    def _serve(self, visit: Visit) -> Entry:
        request, exchange, earlier = visit.request, visit.exchange, visit.redirected_from
        if earlier and earlier.started_job and exchange.method == "GET":
            route = earlier.route  # it looks where the start's reply said that its answer is
            visit.job = earlier.job
        else:
            route = self.provider.route_for(request)
        if route is None:
            raise self._refusal(404, f"The simulated provider has no {exchange.method} {request.path}")
        visit.route = route
        if visit.job is None:
            self._admit(request, route)
        self._identify(route, visit)
        visit.fault = self._strike("redirect" if exchange.origin == "stranger" else route.step)
        return self._spoil(route, visit, visit.fault) if visit.fault else self._carry_out(route, visit)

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

    def _identify(self, route: Route, visit: Visit) -> None:
        id = str(visit.request.value(route.id_from))
        if route.step == "download":
            visit.file = self.holdings.files.get(id.partition(".")[0])  # it may be given as a file's name
        elif route.step in ("poll", "result", "cancel"):
            visit.job = self.holdings.jobs.get(id)

    def _strike(self, step: str) -> Fault | None:
        self._requests_at[step] += 1
        for index, injection in enumerate(self.injections):
            is_due = injection.step == step and self._requests_at[step] > injection.spares
            if is_due and (injection.lasting or index not in self._struck):
                self._struck.add(index)
                return injection.fault
        return None

    def _spoil(self, route: Route, visit: Visit, fault: Fault) -> Entry:
        if fault.name.isdigit() and fault.status and fault.name in route.billing:
            fault = own_status(fault.status)  # this provider gives it itself, and no gateway does
        good: Entry = {}
        if fault.start in ("accepted", "unknown"):
            try:
                good = self._carry_out(route, visit)
            except _Refusal as refusal:
                good = refusal.entry
        if visit.job and visit.started_job and fault.start == "unknown":
            visit.job.error_status = fault.status
        if not fault.keeps_reply:
            visit.withhold_reply()
        # A key in the query is left behind, or we would be the ones to leak it.
        pairs = visit.exchange.target.partition("?")[2].split("&")
        query = "&".join(pair for pair in pairs if KEY not in pair)
        elsewhere = f"{self.holdings.origins['stranger']}{visit.request.path}?{query}".removesuffix("?")
        return fault.spoil(Moment(good, self._error_body(fault.status or 500), elsewhere))

    def _carry_out(self, route: Route, visit: Visit) -> Entry:
        request, job = visit.request, visit.job
        if route.step == "start" and job is None:
            return self._start(route, visit)
        if route.step == "download":
            return self._download(route, visit)
        if route.step in ("upload", "other"):
            return self._storage(route, request)
        if job is None:
            raise self._missing(request, route, "job")
        if route.step == "cancel":
            self._cancel(job, route)
        elif route.step != "start" and visit.fault is None:
            job.poll(self.clock.now_ms())
        return self._show(route, visit, job)

    def _storage(self, route: Route, request: Request) -> Entry:
        given = request.value(route.id_from)
        id = None if given is None else str(given)
        if route.step == "upload":
            id = id or self._new_id()
            self.holdings.uploads[id] = request.upload
        if id and id not in self.holdings.uploads:
            raise self._missing(request, route, "upload")
        return self._render(route, route.view, "always", ReplyValues(self.holdings, request, id))

    def _start(self, route: Route, visit: Visit) -> Entry:
        fault = self._strike("job")
        twist = fault.name if fault else None
        files = [] if twist == "no_result" else self._new_files(visit.request, route)
        job = Job(self._new_id(), route, visit.request, files)
        if twist == "links_elsewhere":
            job.links_origin = "stranger"
        elif twist and twist != "no_result":
            job.ending = "running" if twist == "endless" else twist
        if route.sync:
            job.state = job.ending
        self.holdings.jobs[job.id] = self.holdings.unfinished[job.id] = job
        if route.sync and job.state != "succeeded" and route.view and job.state not in route.view.bad_endings:
            entry = self._refusal(500).entry  # it has no other way to say so
        else:
            entry = self._show(route, visit, job)
        if entry.get("status", 200) >= 400:
            job.error_status = entry["status"]
        visit.job, visit.started_job = job, True
        return entry

    def _new_files(self, request: Request, route: Route) -> list[File]:
        if route.media is None:
            return []
        asked = request.value(route.count_from) if route.count_from else None
        if asked is not None and str(asked) not in map(str, range(1, MAX_FILES + 1)):
            raise self._refusal(400, f"{route.count_from} must be from 1 to {MAX_FILES}")
        files = []
        for _ in range(int(asked or 1)):
            file = File(self.holdings.new_token(), media.generate(route.media, len(self.holdings.files)))
            self.holdings.files[file.id] = file
            files.append(file)
        return files

    def _cancel(self, job: Job, route: Route) -> None:
        if not job.has_ended:
            job.state = "cancelled"
        elif route.deletes_finished:
            job.deleted = True
            del self.holdings.jobs[job.id]
            for file in job.files:
                del self.holdings.files[file.id]

    def _show(self, route: Route, visit: Visit, job: Job) -> Entry:
        state = (visit.fault and visit.fault.shows) or job.state
        if job.has_ended:
            self.holdings.unfinished.pop(job.id, None)
        values = ReplyValues(self.holdings, visit.request, job.id, job, job.files[0] if job.files else None)
        entry = self._render(route, route.view or job.start.view, state, values)
        visit.gave_id = "id" in values.used and not job.start.sync
        visit.told_end = job.has_ended and state == job.state
        visit.gave_result = state == "succeeded" and (values.gave_a_file or job.start.media is None)
        visit.gave_media = visit.gave_result and values.gave_media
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

    def _download(self, route: Route, visit: Visit) -> Entry:
        request, file = visit.request, visit.file
        if file is None:
            raise self._missing(request, route, "file")
        if visit.fault and visit.fault.name == "expired":
            file.expires_at_ms = 0
            return _EXPIRED
        is_signed = request.value("query.signature") in file.signatures[-1:]
        if route.origin == "cdn" and not (is_signed and self.clock.now_ms() < file.expires_at_ms):
            return _EXPIRED
        visit.gave_media = True
        return {"headers": {"Content-Type": file.media.mime_type}, "bytes": file.media.data}

    def _missing(self, request: Request, route: Route, what: str) -> _Refusal:
        if route.if_missing:
            return _Refusal(route.if_missing(ReplyValues(self.holdings, request)))
        return self._refusal(404, f"There is no such {what}")

    def _refusal(self, status: int, message: str = "") -> _Refusal:
        return _Refusal({"status": status, "body": self._error_body(status, message)})

    def _error_body(self, status: int, message: str = "") -> Any:
        errors = self.provider.errors
        message = message or _PHRASES.get(status, "Something went wrong")
        facts = Facts(status=status, message=message, cdn=self.holdings.origins["cdn"])
        return errors.get(str(status), errors["default"])(facts)

    def _new_id(self) -> str:
        if self.provider.uses_uuids:
            return str(uuid.UUID(int=self.holdings.random.getrandbits(128), version=4))
        return self.holdings.new_token()
