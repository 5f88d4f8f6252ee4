"""The calls of a case on one face of a port, whether a script answers them or a simulated provider."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from mediaconform.fake_server import templates
from mediaconform.fake_server.clocks import Clock
from mediaconform.fake_server.server import FakeServer

from ..casefile.call import Call
from ..casefile.case import Case, Face, JsonObject
from ..judge.evidence import Answer, Evidence
from ..judge.matching import Problem
from ..reports.model import Observation
from . import folders, pacing
from .conversation import Conversation
from .observing import Observer
from .process import AdapterFault
from .watchdog import Hung, Unending, Watchdog
from .worker import Worker

MAX_REQUESTS = 2_000
SPARE_REQUESTS = 50
_REQUESTS_PAST_DEADLINE = 12  # enough to show a runaway, so the port is stopped there
_TIMEOUTS_IN_A_CALL = 10
_WAITS_IN_A_CALL = 100

Ending = Literal["answered", "unimplemented", "stopped", "hung", "lost"]
Notify = Callable[[str], None]
Begin = Callable[[Call, Clock, Notify], None]  # makes the server ready for a call


@dataclass(frozen=True)
class Played:
    """One call, and what was wrong with it."""

    styles: list[Any]
    call: Call
    evidence: Evidence
    problems: list[Problem]
    ending: Ending = "answered"


class NoSuchValue(Exception):
    """A call takes a value from an earlier one, which did not give it."""


@dataclass
class FaceRun:
    case: Case
    face: Face
    worker: Worker
    on_worker_free: Callable[[], None] = lambda: None
    played: list[Played] = field(default_factory=list)
    places: dict[str, str] = field(default_factory=dict)

    @asynccontextmanager
    async def against(self, fake: FakeServer) -> AsyncIterator[None]:
        async with (
            folders.case_folders(self.case, fake.origins, self.worker.parent_folder) as own,
            AsyncExitStack() as self._exits,
        ):
            self._fake, self.places = fake, fake.origins | own
            yield

    async def call(self, begin: Begin, is_saving: Callable[[], bool]) -> Played:
        """Make the next call. Its only problem is then a lost adapter. `is_saving` says if it may be at its files."""
        hosts = {f"{name}.host": url.partition("//")[2] for name, url in self._fake.origins.items()}
        generators = templates.GENERATORS | {"$from": self._earlier_value}
        written = [self.case.styles, self.case.calls[len(self.played)]]
        styles, filled = templates.fill(written, self.places | hosts, generators)
        self._call, self._is_saving = Call.read(filled), is_saving
        self._fake.play({})
        try:
            if self._call.restart:
                await self.worker.discard(grace_seconds=1)
            evidence = await self._converse(styles, begin)
            played = Played(styles, self._call, evidence, [], _ending_of(evidence.answer))
        except (AdapterFault, Unending) as fault:
            played = await self._lose_adapter(fault, styles)
        self.played.append(played)
        return played

    async def listen(self) -> bool:
        """If the case says so, free the worker and hear what the last call still sends. True if it listened."""
        last = self.played[-1]
        if not (last.call.listen_ms and last.evidence.answer and last.ending == "answered"):
            return False
        self.on_worker_free()
        await asyncio.sleep(last.call.listen_ms / 1000)
        # A call that ends at its deadline may just have sent a request, which reaches us after its answer.
        in_time = len(last.evidence.requests) + last.evidence.timed_out
        evidence = replace(last.evidence, journal=list(self._fake.journal), answered_after=in_time)
        self.played[-1] = replace(last, evidence=evidence)
        return True

    def with_placeholders(self, text: str) -> str:
        """JSON text, with the name of each place of this run, such as {server}, where the place was."""
        for name, place in self.places.items():
            text = text.replace(json.dumps(place)[1:-1], f"{{{name}}}")
        return text

    def observation(self, index: int) -> Observation:
        played = self.played[index]
        sent = played.call.run_message(played.styles, self.face)
        observer = Observer(self.worker.launch.secrets, self.places)
        return observer.observe(self.face, index, sent, played.evidence, played.problems)

    async def _converse(self, styles: list[Any], begin: Begin) -> Evidence:
        process, call = await self.worker.ready(), self._call
        has_clock, timeout = self.worker.identity.has_clock, self.worker.launch.silence_seconds
        wait = pacing.longest_wait_ms(self.case, has_clock=has_clock) / 1000
        total = _TIMEOUTS_IN_A_CALL * timeout + min(_WAITS_IN_A_CALL * wait, wait + 600)
        watchdog = Watchdog(process, timeout + wait, total, timeout, lambda: self._evidence(None).is_overdue)
        talk = Conversation(process, call, watchdog, has_clock=has_clock, real_stalls=self.case.real_time)

        def on_signal(signal: str) -> None:
            talk.on_server_signal("overrun" if signal == "activity" and self._has_run_away() else signal)

        self._checked_requests = 0
        folders.age_files(self.places.get("dir"))
        begin(call, talk.clock, on_signal)
        answer = await talk.hold(call.run_message(styles, self.face))
        process.last_case = self.case.id
        evidence = self._evidence(answer)
        if answer and call.listen_ms:
            self._exits.enter_context(talk.clock_running_on())
        return replace(
            evidence,
            log=process.take_log() if answer else await self.worker.discard(),
            events=talk.events,
            files=folders.read_files(self.places.get("dir")),
            state=folders.read_files(self.places.get("state")),
        )

    def _evidence(self, answer: Answer | None) -> Evidence:
        fake = self._fake
        exact_time = self.worker.identity.has_clock and not self.case.real_time
        evidence = Evidence(
            answer, list(fake.journal), fake.clock.now_ms(), exact_time, fake.origins, fake.replay.routes
        )
        return pacing.with_deadline(evidence, self.case, self._call, is_saving=self._is_saving())

    def _has_run_away(self) -> bool:
        journal, listed = self._fake.journal, self._call.expected.requests
        if len(journal) > (MAX_REQUESTS if listed is None else len(listed) + SPARE_REQUESTS):
            return True
        # To find the deadline takes a reading of the whole journal, so that is done only now and then.
        if len(journal) < self._checked_requests * 5 // 4 + _REQUESTS_PAST_DEADLINE:
            return False
        self._checked_requests = len(journal)
        deadline_ms = self._evidence(None).deadline_ms
        return deadline_ms is not None and journal[-_REQUESTS_PAST_DEADLINE].at_ms > deadline_ms

    async def _lose_adapter(self, fault: Exception, styles: list[Any]) -> Played:
        previous = self.worker.process and self.worker.process.last_case
        evidence = self._evidence(None)
        evidence = replace(evidence, log=await self.worker.discard())
        if isinstance(fault, Unending):
            return Played(
                styles, self._call, evidence, [{"where": "the port", "message": str(fault)}], "stopped"
            )
        after = f" (its previous case was {previous})" if previous not in (None, self.case.id) else ""
        lost: Problem = {"where": "the adapter", "message": f"{fault}{after}", "requirement": "PROTO-4"}
        return Played(styles, self._call, evidence, [lost], "hung" if isinstance(fault, Hung) else "lost")

    def _earlier_value(self, path: str) -> Any:
        value: Any = [_as_history(played.evidence) for played in self.played]
        try:
            for step in path.split("."):
                value = value[int(step) if isinstance(value, list) else step]
        except (LookupError, TypeError, ValueError):
            raise NoSuchValue(f"{path}, which a later call takes from here,") from None
        return value


def _ending_of(answer: Answer | None) -> Ending:
    is_stub = answer and answer.error and answer.error.get("code") == "unimplemented"
    return "unimplemented" if is_stub else "answered"


def _as_history(evidence: Evidence) -> JsonObject:
    answer = evidence.answer.to_json() if evidence.answer else {}
    requests = [{"body": request.body.decode(errors="replace")} for request in evidence.requests]
    return {**answer, "events": evidence.events, "requests": requests}
