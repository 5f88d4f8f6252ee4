"""A scene is a port's call on a simulated provider. With a disturbance, it makes one case of the sweep."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mediaconform.fake_server import content
from mediaconform.fake_server.faults import FAULTS, Entry, Fault, Moment
from mediaconform.fake_server.script import Reply
from mediaconform.fake_server.simulation.injections import EARLIER_JOB_ID, Disturbance, Injection
from mediaconform.fake_server.simulation.simulator import KEY
from mediaconform.specs.capabilities import with_needs

from ..casefile.case import BUNDLED, Case, Face, JsonObject, Simulation
from ..casefile.sharing import merge_patch
from .sweep import injections_at, is_usual

BOTH_FACES: tuple[Face, ...] = ("function", "tool")
SAVES = {"options": {"outputDir": "{dir}/out", "allowPrivateOrigins": ["{server}", "{cdn}", "{stranger}"]}}


@dataclass(frozen=True)
class Pace:
    interval_ms: int
    timeout_ms: int


# A call that is to end well has time for a port's own back-off. One that cannot end well is kept short.
PATIENT = Pace(2, 5_000)
SHORT = Pace(10, 500)
MEASURED = Pace(200, 1_000)  # slow enough that a missing pause shows on a busy machine
_UNHURRIED = Pace(5_000, 300_000)


def _end_early(moment: Moment) -> Entry:
    headers = moment.good.get("headers", {})
    return {"headers": headers, "bytes": content.whole(Reply(moment.good).content)[:-12]}


# Only a port has a spec that says what to do about these, so they are not in the catalogue.
_ECHO = {"status": 401, "body": {"error": {"message": f"The key {KEY} is not valid."}}}
_OF_PORTS = {
    fault.name: fault
    for fault in (
        Fault("ends_early", "body", "a whole reply that lacks the last bytes of its body", _end_early),
        Fault("202_empty", "body", "HTTP 202 with no body", lambda moment: {"status": 202, "rawBody": ""}),
        Fault("401_echo", "body", "HTTP 401 that repeats the key", lambda moment: _ECHO, start="refused"),
    )
}


@dataclass(frozen=True)
class Scene:
    provider: str | Path
    styles: Sequence[JsonObject]  # each with the one verb that is called
    call: JsonObject
    needs: tuple[str, ...] = ("core",)
    faces: tuple[Face, ...] = ("function",)
    files: int = 0  # that it saves when nothing goes wrong
    before: Sequence[Injection] = ()  # what leads to the step that is struck
    earlier_job: str | None = None
    follows_a_good_call: bool = False
    _paced: dict[Pace, list[JsonObject]] = field(default_factory=dict, init=False)

    def but(self, **changes: Any) -> "Scene":
        return replace(self, **changes)

    def on_a_job(self, op: str, state: str) -> "Scene":
        handle = {
            "handleVersion": 1,
            "verb": self.call["verb"],
            "jobId": EARLIER_JOB_ID,
            "origin": "{server}",
        }
        call = {**self.call, "op": op, "input": {"handle": handle}}
        return self.but(call=call, needs=(*self.needs, "recovery"), earlier_job=state)

    def cancelled_after(self, polls: int) -> "Scene":
        return self.but(call=merge_patch(self.call, {"options": {"cancelAfterProgress": polls}}))

    def case(
        self,
        id: str,
        note: str,
        injections: Sequence[Injection] = (),
        pace: Pace = PATIENT,
        *,
        usual: bool = True,
        down: tuple[str, ...] = (),
    ) -> Case:
        call = {"op": "generate", "anyOutcome": True, **self.call}
        earlier = [call | {"args": {"prompt": "an owl"}}] if self.follows_a_good_call else []
        disturbance = Disturbance([*self.before, *injections], down, self.earlier_job)
        return Case(
            id=id,
            file=BUNDLED,
            needs=with_needs(self.needs),
            requirements=(),
            styles=self._styles_at(pace),
            calls=[*earlier, call],
            faces=self.faces,
            slow=not usual,
            note=note,
            simulation=Simulation(self.provider, disturbance, self.files, pace.interval_ms),
        )

    def struck(self, folder: str, words: str, injection: Injection, pace: Pace, *, usual: bool) -> Case:
        """`pace` is for a fault that lasts. A stall ends the call, and so is the same once and lasting."""
        fault, scene = injection.fault, self
        is_a_stall = fault.kind == "stall"
        # No short deadline covers a file: it has ten minutes, which only a clock can pass.
        is_for_a_file = injection.step == "download" or bool(self.before)
        waits_long = injection.lasting and (bool(self.before) or "retry_after" in fault.name)
        if is_for_a_file and (is_a_stall or waits_long):
            scene = self._with_clock
        span, how_often = ("_lasting", ", every time") if injection.lasting else ("_once", ", once")
        return scene.case(
            f"{folder}/{fault.name}{'' if is_a_stall else span}",
            f"{words} meets {fault.words}{'' if is_a_stall else how_often}.",
            [replace(injection, lasting=True) if is_a_stall else injection],
            SHORT if is_a_stall else pace if injection.lasting else PATIENT,
            usual=usual,
        )

    def catalogue(self, folder: str, words: str, step: str, pace: Pace, spares: int = 0) -> Iterator[Case]:
        """Every fault at one step."""
        of_ports = (Injection(step, fault, spares=spares) for fault in _OF_PORTS.values())
        for injection in (*injections_at(step, spares), *of_ports):
            takes_for_ever = injection.fault.name == "trickle" and (step == "download" or self.before)
            if not (takes_for_ever or (injection.fault.kind == "stall" and injection.lasting)):
                usual = is_usual(injection, runs_are_cheap=True)
                yield self.struck(folder, words, injection, pace, usual=usual)
        yield from self.behind_a_redirect(folder, words, step, spares)
        if step in ("poll", "result") and not self.before:
            yield from self.outages(folder, words, step, spares)

    def outages(self, folder: str, words: str, step: str, spares: int = 0) -> Iterator[Case]:
        """A short deadline comes before a port gives up. These show what it does then."""
        for name in ("404", "503"):
            injection, note = (
                Injection(step, FAULTS[name], True, spares),
                f"{words} meets HTTP {name} for minutes.",
            )
            yield self._with_clock.case(f"{folder}/{name}_for_minutes", note, [injection], _UNHURRIED)

    def behind_a_redirect(self, folder: str, words: str, step: str, spares: int = 0) -> Iterator[Case]:
        """These faults look like the provider's own, but come from a stranger, and say nothing of the first request."""
        redirect = Injection(step, FAULTS["303_elsewhere"], spares=spares)
        note = f"{words} is redirected to an origin that fails."
        for name in ("401", "429", "reset"):
            behind = Injection("redirect", FAULTS[name], lasting=True)
            yield self.case(f"{folder}/303_then_{name}", note, [redirect, behind])
        yield self.case(f"{folder}/303_then_refused", note, [redirect], down=("stranger",))

    def short_list(self, folder: str, words: str, step: str, names: Sequence[str]) -> Iterator[Case]:
        """`names` are such as `524_once` and `503_lasting`."""
        for name in names:
            fault, _, span = name.rpartition("_")
            injection = Injection(step, {**FAULTS, **_OF_PORTS}[fault], span == "lasting")
            yield self.struck(folder, words, injection, PATIENT if step == "download" else SHORT, usual=True)

    @functools.cached_property
    def _with_clock(self) -> "Scene":
        return self.but(needs=(*self.needs, "clock"))

    def _styles_at(self, pace: Pace) -> list[JsonObject]:
        if pace not in self._paced:
            times = {"intervalMs": pace.interval_ms, "timeoutMs": pace.timeout_ms}
            patch = {"verbs": {self.call["verb"]: {"poll": times}}}
            self._paced[pace] = [merge_patch(style, patch) for style in self.styles]
        return self._paced[pace]
