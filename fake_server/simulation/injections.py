"""What goes wrong at a provider. A fault at a step is written as `start/500/once`, and one of a job as `job/failed`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..faults import FAULTS, Fault
from .provider import EMPTY_FIELD, FLAGGED, Provider

STEP_WORDS = {
    "upload": "upload",
    "start": "start",
    "poll": "poll",
    "result": "request for the result",
    "download": "download",
    "cancel": "cancel",
}
_OF_ANY_JOB = {
    "endless": "never ended",
    "no_result": "was said to be done, with no file",
    "links_elsewhere": "gave its links on another origin",
    "slow": "took 20 minutes",
}
_ENDING_WORDS = {
    "failed": "failed",
    "refused": "was refused",
    "cancelled": "was cancelled at the provider",
    FLAGGED: "was said to be done, with a flagged, black image",
    EMPTY_FIELD: "was done, with an empty field beside the good one",
}
WEBHOOK_FAULTS = {"never": "never came", "twice": "came twice", "forged": "came after a forged one"}
_OF_NO_REQUEST = ("job", "webhook")


@dataclass(frozen=True)
class Injection:
    step: str  # or "job" or "webhook"; or "redirect", for the request that follows one to another origin
    fault: Fault
    lasting: bool = False  # or else it strikes once
    spares: int = 0  # so many of the step's first requests
    provider: str | None = None  # where several are simulated, the one that it strikes at
    generation: int | None = None  # the one job that it is about, as in `Job.generation`

    def __str__(self) -> str:
        if self.step in _OF_NO_REQUEST and not self.lasting:
            return f"{self.step}/{self.fault.name}"
        return f"{self.step}/{self.fault.name}/{'lasting' if self.lasting else 'once'}"

    @property
    def words(self) -> str:
        if self.step in _OF_NO_REQUEST:
            return f"{'Every' if self.lasting else 'The'} {self.step} {self.fault.words}."
        return f"{'Every' if self.lasting else 'The first'} {STEP_WORDS[self.step]} met {self.fault.words}."

    def words_before(self, other: "Injection") -> str:
        which = "every" if other.lasting else "a"
        return f"{self.words} Then {which} {STEP_WORDS[other.step]} met {other.fault.words}."


@dataclass(frozen=True)
class Disturbance:
    injections: Sequence[Injection] = ()  # those for one step strike in this order
    down: Sequence[str] = ()  # origins that refuse connections
    earlier_job: str | None = None  # the state of a job that was started before, with the id EARLIER_JOB_ID


EARLIER_JOB_ID = "job-7f3a"


def of_a_job(name: str, *, lasting: bool = False, provider: str | None = None) -> Injection:
    words = (_OF_ANY_JOB | _ENDING_WORDS).get(name, f'ended as "{name}"')
    return Injection("job", Fault(name, "job", words), lasting, provider=provider)


def of_a_webhook(name: str, *, lasting: bool = False, provider: str | None = None) -> Injection:
    fault = Fault(name, "job", WEBHOOK_FAULTS[name], temporary=False)
    return Injection("webhook", fault, lasting, provider=provider)


def faults_at(step: str) -> list[Fault]:
    return [fault for fault in FAULTS.values() if fault.only_at in (None, step)]


def faults_by_step(provider: Provider) -> dict[str, list[str]]:
    steps = {route.step for route in provider.routes}
    at_steps = {step: [fault.name for fault in faults_at(step)] for step in STEP_WORDS if step in steps}
    of_jobs = [*provider.bad_endings, *_OF_ANY_JOB, *([EMPTY_FIELD] if provider.has_empty_fields else [])]
    return at_steps | {"job": of_jobs} | ({"webhook": list(WEBHOOK_FAULTS)} if provider.webhook else {})


def parse_injection(text: str, provider: Provider) -> Injection:
    step, _, rest = text.partition("/")
    fault, _, span = rest.partition("/")
    known = faults_by_step(provider)
    if step not in known:
        raise ValueError(f'"{text}": write STEP/FAULT, such as start/500. The steps are: {", ".join(known)}')
    if fault not in known[step]:
        raise ValueError(f'"{text}": the faults of {step} are: {", ".join(known[step])}')
    if span not in ("", "once", "lasting"):
        raise ValueError(f'"{text}": end it with /once or /lasting, or with the fault')
    lasting = span == "lasting"
    if step == "webhook":
        return of_a_webhook(fault, lasting=lasting)
    return of_a_job(fault, lasting=lasting) if step == "job" else Injection(step, FAULTS[fault], lasting)
