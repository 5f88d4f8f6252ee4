"""A fault at a step, written as `start/500/once`: the catalogue's faults, and those that only a provider can make."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..faults import FAULTS
from .provider import Provider

STEP_WORDS = {
    "upload": "upload",
    "start": "start",
    "poll": "poll",
    "result": "request for the result",
    "download": "download",
    "cancel": "cancel",
}
_OWN_FAULTS: Mapping[str, Mapping[str, str]] = {
    "poll": {"unknown_status": "a status that no client knows"},
    "download": {"expired": "a URL that has expired until the job is asked again"},
}
_JOB_FAULTS = {
    "endless": "never ended",
    "no_result": "was said to be done, with no file",
    "links_elsewhere": "gave its links on another origin",
}
_ENDING_WORDS = {"failed": "failed", "refused": "was refused", "cancelled": "was cancelled at the provider"}


@dataclass(frozen=True)
class Injection:
    step: str  # or "job"
    fault: str
    lasting: bool = False  # or else it strikes once

    def __str__(self) -> str:
        if self.step == "job" and not self.lasting:
            return f"job/{self.fault}"
        return f"{self.step}/{self.fault}/{'lasting' if self.lasting else 'once'}"

    @property
    def words(self) -> str:
        if self.step == "job":
            what = (_JOB_FAULTS | _ENDING_WORDS).get(self.fault, f'ended as "{self.fault}"')
            return f"{'Every' if self.lasting else 'The'} job {what}."
        what = FAULTS[self.fault].words if self.fault in FAULTS else _OWN_FAULTS[self.step][self.fault]
        return f"{'Every' if self.lasting else 'The first'} {STEP_WORDS[self.step]} met {what}."


def faults_by_step(provider: Provider) -> dict[str, list[str]]:
    steps = {route.step for route in provider.routes}
    at_steps = {step: [*FAULTS, *_OWN_FAULTS.get(step, ())] for step in STEP_WORDS if step in steps}
    return at_steps | {"job": [*provider.bad_endings, *_JOB_FAULTS]}


def every_injection(provider: Provider) -> Iterator[Injection]:
    for step, faults in faults_by_step(provider).items():
        for fault in faults:
            yield Injection(step, fault)
            if step != "job":
                yield Injection(step, fault, lasting=True)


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
    return Injection(step, fault, span == "lasting")
