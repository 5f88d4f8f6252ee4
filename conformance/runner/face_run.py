"""A case on one face: its listeners and folders, each of its calls, and what the judge found in them."""

import functools
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from mediaconform.fake_server import templates
from mediaconform.fake_server.server import FakeServer

from ..casefile.call import Call
from ..casefile.case import Case, Face, JsonObject
from ..judge.acts import Story
from ..judge.case_conduct import Circumstances, deadline_of
from ..judge.evidence import Answer, Evidence
from ..judge.matching import Problem
from ..judge.outcome import judge_answer
from ..judge.verdict import judge_call, judge_unfinished_call
from ..reports.model import Observation
from . import folders, machine, pacing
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

Ending = Literal["answered", "stopped", "hung", "lost"]


@dataclass(frozen=True)
class Played:
    """One call, and what was wrong with it."""

    index: int
    styles: list[Any]
    story: Story
    circumstances: Circumstances
    problems: list[Problem]
    ending: Ending = "answered"


class _NoSuchValue(Exception):
    pass


@dataclass
class FaceRun:
    case: Case
    face: Face
    worker: Worker
    played: list[Played] = field(default_factory=list)
    places: dict[str, str] = field(default_factory=dict)

    async def play(self, exits: AsyncExitStack) -> None:
        """The server listens, and the folders stay, until `exits` is closed."""
        self._fake = await exits.enter_async_context(FakeServer(self.case.setting.origins, self.case.down))
        self.places = self._fake.origins | await exits.enter_async_context(
            folders.case_folders(self.case, self._fake.origins)
        )
        generators = templates.GENERATORS | {"$from": self._earlier_value}
        hosts = {f"{name}.host": url.partition("//")[2] for name, url in self._fake.origins.items()}
        for index, written in enumerate(self.case.calls):
            try:
                styles, filled = templates.fill([self.case.styles, written], self.places | hosts, generators)
            except _NoSuchValue as error:
                self.played[-1].problems.append({"where": str(error), "message": "is missing"})
                return
            self.played.append(await self._play_call(index, styles, Call.read(filled), exits))
            if self.played[-1].problems:
                machine.check_health(self._said_of_files(self.played[-1]))
            if not self._can_go_on(self.played[-1]):
                return

    def judge_what_came_late(self) -> None:
        last = self.played[-1]
        heard, journal = last.story.evidence, list(self._fake.journal)
        if last.ending == "answered" and len(journal) > len(heard.journal):
            evidence = replace(heard, journal=journal, answered_after=len(heard.requests))
            self.played[-1] = self._judged(last.index, last.styles, replace(last.story, evidence=evidence))

    def observation(self, played: Played) -> Observation:
        sent = played.story.call.run_message(played.styles, self.face)
        observer = Observer(self.worker.launch.secrets, self.places)
        return observer.observe(self.face, played.index, sent, played.story.evidence, played.problems)

    def _said_of_files(self, played: Played) -> str:
        evidence = played.story.evidence
        return f"{evidence.answer}{evidence.log}" if self.case.setting.has_folders else ""

    def _can_go_on(self, played: Played) -> bool:
        """A wrong header must not hide a harm in a later call. After a wrong answer those would mean nothing."""
        if not played.problems:
            return True
        call, answer = played.story.call, played.story.evidence.answer
        wrong_answer = any(judge_answer(call, played.styles, self.case.needs, self.face, answer))
        return played.ending == "answered" and not wrong_answer

    async def _play_call(self, index: int, styles: list[Any], call: Call, exits: AsyncExitStack) -> Played:
        self._fake.play({})
        try:
            if call.restart:
                await self.worker.discard(grace_seconds=1)
            evidence = await self._converse(call, styles, exits)
        except (AdapterFault, Unending) as fault:
            return await self._lose_adapter(fault, index, styles, call)
        return self._judged(index, styles, Story(call, self.case.style_facts, evidence))

    async def _converse(self, call: Call, styles: list[Any], exits: AsyncExitStack) -> Evidence:
        process, fake = await self.worker.ready(), self._fake
        has_clock, timeout = self.worker.identity.has_clock, self.worker.launch.silence_seconds
        wait = pacing.longest_wait_ms(self.case, has_clock=has_clock) / 1000
        total = _TIMEOUTS_IN_A_CALL * timeout + min(_WAITS_IN_A_CALL * wait, wait + 600)
        watchdog = Watchdog(
            process, timeout + wait, total, timeout, functools.partial(self._is_overdue, call)
        )
        talk = Conversation(process, call, watchdog, has_clock=has_clock, real_stalls=self.case.real_time)

        def on_signal(signal: str) -> None:
            talk.on_server_signal("overrun" if signal == "activity" and self._has_run_away(call) else signal)

        listed = call.expected.requests
        self._checked_requests = 0
        folders.age_files(self.places.get("dir"))
        fake.play(
            call.playbook,
            talk.clock,
            on_signal,
            MAX_REQUESTS if listed is None else len(listed) + SPARE_REQUESTS,
        )
        answer = await talk.hold(call.run_message(styles, self.face))
        process.last_case = self.case.id
        evidence = self._evidence(answer)
        if answer and call.listen_ms:
            exits.enter_context(talk.clock_running_on())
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
        return Evidence(
            answer, list(fake.journal), fake.clock.now_ms(), exact_time, fake.origins, fake.replay.routes
        )

    def _deadline_ms(self, call: Call) -> float:
        deadline_ms = deadline_of(Story(call, self.case.style_facts, self._evidence(None)))
        return float("inf") if deadline_ms is None else deadline_ms

    def _is_overdue(self, call: Call) -> bool:
        return self._fake.clock.now_ms() > self._deadline_ms(call)

    def _has_run_away(self, call: Call) -> bool:
        """Reading the journal takes time, so it is read only now and then."""
        journal = self._fake.journal
        if len(journal) < self._checked_requests * 5 // 4 + _REQUESTS_PAST_DEADLINE:
            return False
        self._checked_requests = len(journal)
        return journal[-_REQUESTS_PAST_DEADLINE].at_ms > self._deadline_ms(call)

    def _judged(self, index: int, styles: list[Any], story: Story) -> Played:
        circumstances = self._circumstances(index, story.call)
        problems = judge_call(self.case, styles, story, circumstances)
        return Played(index, styles, story, circumstances, problems)

    def _circumstances(self, index: int, call: Call) -> Circumstances:
        paid_before = any(
            (earlier.story.call.args, earlier.story.call.input) == (call.args, call.input)
            and any(act.charged for act in earlier.story.acts)
            for earlier in self.played[:index]
        )
        return Circumstances(self.face, self.worker.identity.capabilities, paid_before)

    async def _lose_adapter(self, fault: Exception, index: int, styles: list[Any], call: Call) -> Played:
        previous = self.worker.process and self.worker.process.last_case
        was_stopped = isinstance(fault, Unending)
        evidence = replace(self._evidence(None), overdue=was_stopped and self._is_overdue(call))
        story = Story(call, self.case.style_facts, replace(evidence, log=await self.worker.discard()))
        circumstances = self._circumstances(index, call)
        harms = judge_unfinished_call(story, circumstances)
        if was_stopped:
            stopped: Problem = {"where": "the port", "message": str(fault)}
            return Played(index, styles, story, circumstances, [*harms, stopped], "stopped")
        after = f" (its previous case was {previous})" if previous not in (None, self.case.id) else ""
        lost: Problem = {"where": "the adapter", "message": f"{fault}{after}", "requirement": "PROTO-4"}
        ending: Ending = "hung" if isinstance(fault, Hung) else "lost"
        return Played(index, styles, story, circumstances, [*harms, lost], ending)

    def _earlier_value(self, path: str) -> Any:
        value: Any = [_as_history(played.story.evidence) for played in self.played]
        try:
            for step in path.split("."):
                value = value[int(step) if isinstance(value, list) else step]
        except (LookupError, TypeError, ValueError):
            raise _NoSuchValue(f"{path}, which a later call takes from here,") from None
        return value


def _as_history(evidence: Evidence) -> JsonObject:
    return {**(evidence.answer.to_json() if evidence.answer else {}), "events": evidence.events}
