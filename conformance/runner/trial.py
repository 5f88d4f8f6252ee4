"""One case on one adapter: each face, each call, and the verdict."""

import json
import time
from dataclasses import dataclass, field
from typing import Any

from mediaconform.fake_server import templates
from mediaconform.fake_server.server import ORIGINS, FakeServer

from ..casefile.case import TOOL_NAMES, Case, Face, JsonObject
from ..judge.evidence import Evidence
from ..judge.matching import Problem
from ..judge.verdict import judge_call
from ..reports.model import Observation, Verdict
from . import folders, pacing
from .conversation import Conversation, Runaway
from .process import AdapterFault, Hung
from .worker import Worker

MAX_REQUESTS = 2_000
SPARE_REQUESTS = 50
_SHOWN_REQUESTS = 40
_SHOWN_CHARACTERS = 8_000


@dataclass
class Trial:
    """What came of a case. It stops at the first call that goes wrong, which is then the last observation."""

    verdict: Verdict = "pass"
    observations: list[Observation] = field(default_factory=list)
    duration_ms: float = 0
    hung: bool = False
    may_be_slowness: bool = False


async def try_case(case: Case, worker: Worker, *, has_clock: bool, observe_all: bool = False) -> Trial:
    """With `observe_all`, calls that pass are observed too."""
    started = time.monotonic()
    case = case if has_clock else pacing.for_real_time(case)
    for _ in range(3):
        trial = Trial()
        for face in case.faces:
            if trial.verdict == "pass":
                await FaceRun(case, face, worker, trial, has_clock, observe_all).play()
        if not trial.may_be_slowness:
            break
        case = pacing.stretched(case, 4)
    trial.duration_ms = round((time.monotonic() - started) * 1000, 1)
    return trial


class _NoSuchValue(Exception):
    pass


@dataclass
class FaceRun:
    """A case on one face, with its own listeners and folders."""

    case: Case
    face: Face
    worker: Worker
    trial: Trial
    has_clock: bool
    observe_all: bool
    places: dict[str, str] = field(default_factory=dict)
    history: list[JsonObject] = field(default_factory=list)
    index: int = 0  # of the call in hand

    async def play(self) -> None:
        origins = [name for name in ORIGINS if name == "server" or self.case.mentions(name)]
        async with FakeServer(origins, self.case.down) as fake:
            with folders.case_folders(self.case, fake.origins) as places:
                self.places = fake.origins | places
                for index, written in enumerate(self.case.calls):
                    self.index = index
                    await self._call(written, fake)
                    if self.trial.verdict != "pass":
                        return

    async def _call(self, written: JsonObject, fake: FakeServer) -> None:
        try:
            generators = templates.GENERATORS | {"$from": self._earlier_value}
            styles, call = templates.fill([self.case.styles, written], self.places, generators)
        except _NoSuchValue as error:
            nothing = Evidence(None, [], 0, True, fake.origins)
            return self._observe({}, nothing, "fail", [{"where": str(error), "message": "is missing"}])
        run = _run_message(call, styles, self.face)
        try:
            evidence = await self._converse(call, run, fake)
        except (AdapterFault, Runaway) as fault:
            return await self._lose_adapter(fault, run, fake)
        self.history.append({**(evidence.answer or {}), "events": evidence.events})
        problems = judge_call(self.case, styles, call, self.face, evidence)
        if problems and not self.has_clock:
            self.trial.may_be_slowness = pacing.may_be_slowness(self.case, call, evidence)
        if problems or self.observe_all:
            self._observe(run, evidence, "fail" if problems else "pass", problems)
        return None

    async def _converse(self, call: JsonObject, run: JsonObject, fake: FakeServer) -> Evidence:
        if call.get("restart"):
            await self.worker.discard(grace_seconds=1)
        process = await self.worker.ready()
        folders.age_files(self.places.get("dir"))
        talk = Conversation(process, call, has_clock=self.has_clock, real_stalls=self.case.real_time)
        limit = len(call["expectRequests"]) + SPARE_REQUESTS if "expectRequests" in call else MAX_REQUESTS
        fake.play(call, talk.clock, talk.on_server_signal, limit)
        waits = pacing.longest_wait_ms(self.case, has_clock=self.has_clock) / 1000
        answer = await talk.hold(run, self.worker.launch.silence_seconds + waits)
        process.last_case = self.case.id
        return Evidence(
            answer=answer,
            elapsed_ms=talk.clock.now_ms(),
            log=await self.worker.discard() if answer is None else process.take_log(),
            journal=list(fake.journal),
            exact_time=self.has_clock and not self.case.real_time,
            origins=fake.origins,
            routes=fake.replay.routes,
            events=talk.events,
            files=folders.read_files(self.places.get("dir")),
            state=folders.read_files(self.places.get("state")),
        )

    async def _lose_adapter(self, fault: Exception, run: JsonObject, fake: FakeServer) -> None:
        previous = self.worker.process and self.worker.process.last_case
        elapsed_ms, log = fake.clock.now_ms(), await self.worker.discard()
        evidence = Evidence(None, fake.journal, elapsed_ms, True, fake.origins, log=log)
        self.trial.hung = isinstance(fault, Hung)
        if isinstance(fault, Runaway):
            return self._observe(run, evidence, "fail", [{"where": "the port", "message": str(fault)}])
        after = f" (its previous case was {previous})" if previous not in (None, self.case.id) else ""
        problem: Problem = {"where": "the adapter", "message": f"{fault}{after}", "requirement": "PROTO-4"}
        return self._observe(run, evidence, "error", [problem])

    def _earlier_value(self, path: str) -> Any:
        value: Any = self.history
        try:
            for step in path.split("."):
                value = value[int(step) if isinstance(value, list) else step]
        except (LookupError, TypeError, ValueError):
            raise _NoSuchValue(f"{path}, which this call takes from an earlier one,") from None
        return value

    def _observe(
        self, run: JsonObject, evidence: Evidence, verdict: Verdict, problems: list[Problem]
    ) -> None:
        answer = {key: value for key, value in (evidence.answer or {}).items() if key not in ("type", "id")}
        observation: Observation = {
            "face": self.face,
            "call": self.index,
            "problems": problems,
            "sent": _abridged(run),
            "answer": _abridged(answer | ({"events": evidence.events} if evidence.events else {})),
            "trace": [exchange.to_json() for exchange in evidence.journal[:_SHOWN_REQUESTS]],
            "elapsedMs": round(evidence.elapsed_ms, 1),
            "stderr": evidence.log,
        }
        # Names in place of ports and folders make two runs' reports comparable.
        text = json.dumps(observation)
        hidden = {f"${name}": value for name, value in self.worker.launch.passed_secrets().items()}
        for name, place in (self.places | hidden).items():
            text = text.replace(json.dumps(place)[1:-1], f"{{{name}}}")
        observation = json.loads(text)
        observation["stderr"] = observation["stderr"][-_SHOWN_CHARACTERS:]
        self.trial.observations.append(observation)
        self.trial.verdict = verdict


def _run_message(call: JsonObject, styles: list[Any], face: Face) -> JsonObject:
    """A port sees nothing of the case but this."""
    run = {"op": call["op"], "styles": styles} | {
        key: call.get(key, {}) for key in ("args", "env", "options")
    }
    if face == "tool" and call["op"] == "generate":
        run |= {"op": "tool", "tool": call.get("tool", {}).get("name", TOOL_NAMES[call["verb"]])}
    elif "verb" in call:
        run["verb"] = call["verb"]
    return run | dict(call.get("input", {}))


def _abridged(value: Any, depth: int = 0) -> Any:
    if depth > 40:
        return "…"
    if isinstance(value, dict):
        return {key: _abridged(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_abridged(item, depth + 1) for item in value[:200]]
    too_long = isinstance(value, str) and len(value) > _SHOWN_CHARACTERS
    return f"{value[:200]}… ({len(value)} characters)" if too_long else value
