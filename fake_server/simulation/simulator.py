"""Answers requests as a provider would, and notes what each one meant. No I/O."""

import itertools
import random
import uuid
from collections import Counter
from collections.abc import Callable, Mapping
from urllib.parse import unquote, urljoin

from ..clocks import Clock
from ..faults import Entry, Fault, Moment, own_status
from ..script import Exchange, Reply
from . import media
from .injections import EARLIER_JOB_ID, Disturbance, Injection, parse_injection
from .jobs import File, Job
from .listings import job_polled_by, listing
from .outputs import formats_asked_for
from .provider import Provider, Route
from .record import Charge, Record
from .replies import Refusal, error_body, refusal, render, show
from .request import Request
from .sites import Site
from .values import Holdings, ReplyValues
from .visits import Visit

KEY = "sk-mediaconform-fake-7c1e94b0d2a8"
BY_HOST_NAME = "any host"  # a listener whose requests are told apart by their Host header
_EXPIRED: Entry = {
    "status": 403,
    "headers": {"Content-Type": "application/xml"},
    "rawBody": "<Error><Code>AccessDenied</Code><Message>Request has expired</Message></Error>",
}


class Simulator:
    """`sites` go by a listener's name, an origin or a host name. The first is the main provider's API."""

    def __init__(
        self,
        sites: Mapping[str, Site],
        clock: Clock,
        disturbance: Disturbance,
        *,
        seed: int | None = None,  # for ids that are the same each time
        forgets: bool = False,
        takes_any_key: bool = False,
    ) -> None:
        self._main_site = next(iter(sites.values()))
        self.provider = self._main_site.provider
        self.clock = clock
        self.holdings = Holdings(clock, random.Random(seed))
        self.record = Record(self.holdings, forgets=forgets)
        self.journal, self.visits = self.record.journal, self.record.visits
        self.injections = list(disturbance.injections)
        self.on_webhook: Callable[[Job, Visit, Fault | None], None] = lambda job, start, fault: None
        self._sites = sites
        self._file_numbers = itertools.count()
        self._takes_any_key = takes_any_key
        self._struck: set[int] = set()  # by index in `injections`
        self._requests_at: Counter[tuple[str, str]] = Counter()  # by provider and step
        self._jobs_at: Counter[str] = Counter()  # by provider
        self._redirects: dict[str, Visit] = {}  # by the URL that each reply has pointed to
        if disturbance.earlier_job:
            self._add_earlier_job(disturbance.earlier_job)

    def inject(self, fault: str) -> None:
        """Add a fault such as `poll/503/lasting`. Those for one step strike in the order given."""
        self.injections.append(parse_injection(fault, self.provider))

    @property
    def ledger(self) -> list[Charge]:
        return self.record.ledger

    @property
    def unmet_injections(self) -> list[Injection]:
        return [each for index, each in enumerate(self.injections) if index not in self._struck]

    def answer(self, exchange: Exchange) -> Reply:
        visit = Visit(self._site_of(exchange), Request(exchange))
        exchange.origin, url = visit.site.origin, visit.site.url + exchange.target
        if self._redirects and (earlier := self._redirects.pop(unquote(url), None)):
            visit.redirected_from, visit.redirects = earlier, earlier.redirects + 1
        try:
            entry = self._serve(visit)
        except Refusal as refused:
            entry = refused.entry
        reply = exchange.reply = Reply(entry)
        if location := reply.headers.get("Location"):
            self._redirects[unquote(urljoin(url, location))] = visit
        self.record.add(visit)
        return reply

    def _site_of(self, exchange: Exchange) -> Site:
        if exchange.listener != BY_HOST_NAME:
            return self._sites[exchange.listener or exchange.origin]
        host = "".join(exchange.header_values("Host")).partition(":")[0].lower().rstrip(".")
        return self._sites.get(host, self._main_site)

    def _add_earlier_job(self, state: str) -> None:
        route = next(each for each in self.provider.routes if each.step == "start" and not each.sync)
        visit = Visit(self._main_site, Request(Exchange(0, "server", route.method, "")))
        job = Job(EARLIER_JOB_ID, route, visit.request, self._new_files(route, visit), state=state)
        self.holdings.add(job)

    def _serve(self, visit: Visit) -> Entry:
        request, exchange, earlier = visit.request, visit.exchange, visit.redirected_from
        if earlier and earlier.started_job and exchange.method == "GET":
            route = earlier.route  # it looks where the start's reply said that its answer is
            visit.job = earlier.job
        else:
            route = visit.provider.route_for(request)
        if route is None:
            raise refusal(visit, 404, f"The simulated provider has no {exchange.method} {request.path}")
        visit.route = route
        if visit.job is None:
            self._admit(route, visit)
        self._identify(route, visit)
        visit.fault = self._strike("redirect" if exchange.origin == "stranger" else route.step, visit)
        return self._spoil(route, visit, visit.fault) if visit.fault else self._carry_out(route, visit)

    def _admit(self, route: Route, visit: Visit) -> None:
        if visit.exchange.origin == "server" and visit.provider.auth and route.needs_key:
            keys = visit.provider.keys_in(visit.request)
            if not (KEY in keys or (keys and self._takes_any_key)):
                raise refusal(
                    visit, visit.provider.wrong_key_status if keys else 401, "The API key is missing or wrong"
                )
        for name in route.requires:
            if visit.request.value(name) is None:
                raise refusal(visit, 400, f"{name} is required")

    def _identify(self, route: Route, visit: Visit) -> None:
        id = str(visit.request.value(route.id_from))
        if route.step == "download":
            visit.file = self.holdings.files.get(id.partition(".")[0])  # it may be given as a file's name
        elif route.listing:
            visit.job = job_polled_by(visit, self.holdings)
        elif route.step in ("poll", "result", "cancel"):
            visit.job = self.holdings.jobs.get(id)

    def _strike(self, step: str, visit: Visit) -> Fault | None:
        place = visit.provider.name, step
        self._requests_at[place] += 1
        about = visit.job or visit.file
        generation = about.generation if about else self._jobs_at[visit.provider.name]
        for index, injection in enumerate(self.injections):
            is_here = injection.step == step and injection.provider in (None, visit.provider.name)
            is_due = self._requests_at[place] > injection.spares and (
                injection.lasting or index not in self._struck
            )
            fits = step != "job" or visit.route is None or visit.route.can_meet(injection.fault.name)
            if is_here and is_due and fits and injection.generation in (None, generation):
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
            except Refusal as refused:
                good = refused.entry
        if visit.job and visit.started_job and fault.start == "unknown":
            visit.job.error_status = fault.status
        if not fault.keeps_reply:
            visit.withhold_reply()
        return fault.spoil(Moment(good, error_body(visit, fault.status or 500), _elsewhere(visit)))

    def _carry_out(self, route: Route, visit: Visit) -> Entry:
        job = visit.job
        if route.step == "start" and job is None:
            return self._start(route, visit)
        if route.step == "download":
            return self._download(route, visit)
        if route.step in ("upload", "other"):
            return self._storage(route, visit)
        if job is None and route.listing:
            return listing(route, visit, self.holdings)
        if job is None:
            raise self._missing(route, visit, "job")
        if route.step == "cancel":
            self._cancel(job, route)
        elif route.step != "start" and visit.fault is None:
            job.poll(self.clock.now_ms())
        return self._show(route, visit, job)

    def _storage(self, route: Route, visit: Visit) -> Entry:
        given = visit.request.value(route.id_from)
        id = None if given is None else str(given)
        if route.step == "upload":
            id = visit.upload_id = id or self._new_id(visit.provider)
            self.holdings.uploads[id] = visit.request.upload
        if id and id not in self.holdings.uploads:
            raise self._missing(route, visit, "upload")
        return render(route, visit, route.view, "always", self._values(visit, id))

    def _start(self, route: Route, visit: Visit) -> Entry:
        files = self._new_files(route, visit)
        job = Job(self._new_id(visit.provider), route, visit.request, files)
        if fault := self._strike("job", visit):
            job.meet(fault.name)
        if route.sync:
            job.state = job.ending
        elif route.waits_for(visit.request) and (
            self._has_a_fault_for_a_poll or not job.finish(self.clock.now_ms())
        ):
            job.state = "queued"  # as after a wait that ran out. An SDK takes any other state for the end
        if route.sync and job.state != "succeeded" and route.view and job.state not in route.view.bad_endings:
            entry = refusal(visit, 500).entry  # it has no other way to say so
        else:
            entry = self._show(route, visit, job)
        if entry.get("status", 200) >= 400:
            job.error_status = entry["status"]
        job.generation = self._jobs_at[visit.provider.name]
        self._jobs_at[visit.provider.name] += 1
        for file in job.files:
            file.generation = job.generation
        self.holdings.add(job)
        visit.job, visit.started_job = job, True
        if visit.provider.webhook and not route.sync:
            job.webhook_url = visit.provider.webhook.url_in(visit.request)
        if job.webhook_url:
            self.on_webhook(job, visit, self._strike("webhook", visit))
        return entry

    @property
    def _has_a_fault_for_a_poll(self) -> bool:
        """Then a wait runs out, or no poll would ever meet it."""
        return any(each.step == "poll" for each in self.injections)

    def _new_files(self, route: Route, visit: Visit) -> list[File]:
        formats = formats_asked_for(route, visit)
        return [
            File(self.holdings.new_token(), media.generate(each, next(self._file_numbers)))
            for each in formats
        ]

    def _cancel(self, job: Job, route: Route) -> None:
        if not job.has_ended:
            job.state = "cancelled"
            if route.deletes_cancelled:
                self.holdings.remove(job)
        elif route.deletes_finished:
            job.deleted = True
            self.holdings.remove(job)

    def _show(self, route: Route, visit: Visit, job: Job) -> Entry:
        if job.has_ended:
            self.holdings.unfinished.pop(job.id, None)
        return (
            listing(route, visit, self.holdings) if route.listing else show(route, visit, job, self.holdings)
        )

    def _download(self, route: Route, visit: Visit) -> Entry:
        file = visit.file
        if file is None:
            raise self._missing(route, visit, "file")
        if visit.fault and visit.fault.name == "expired":
            file.expires_at_ms = 0
            return _EXPIRED
        is_signed = visit.request.value("query.signature") in file.signatures[-1:]
        if route.origin == "cdn" and not (is_signed and self.clock.now_ms() < file.expires_at_ms):
            return _EXPIRED
        visit.gave_media = not file.is_forged
        return {"headers": {"Content-Type": file.media.mime_type}, "bytes": file.media.data}

    def _values(self, visit: Visit, id: str | None = None) -> ReplyValues:
        return ReplyValues(self.holdings, visit.site, visit.request, id)

    def _missing(self, route: Route, visit: Visit, what: str) -> Refusal:
        if route.if_missing:
            return Refusal(route.if_missing(self._values(visit)))
        return refusal(visit, 404, f"There is no such {what}")

    def _new_id(self, provider: Provider) -> str:
        if provider.uses_uuids:
            return str(uuid.UUID(int=self.holdings.random.getrandbits(128), version=4))
        return self.holdings.new_token()


def _elsewhere(visit: Visit) -> str:
    """The same URL at the stranger. A key in the query is left behind, or we would be the ones to leak it."""
    query = "&".join(
        pair
        for pair in visit.exchange.target.partition("?")[2].split("&")
        if KEY not in pair and f"query.{pair.partition('=')[0]}" not in visit.provider.auth
    )
    return f"{visit.site.urls['stranger']}{visit.request.path}?{query}".removesuffix("?")
