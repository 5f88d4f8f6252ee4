"""What an audit plays: the sweep at each step that the run with no fault took, and what can befall a process."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mediaconform.conformance.casefile.selecting import faults_named_by, select
from mediaconform.conformance.trials.sweep import AT_A_LATER_GENERATION, PAIRS, injections_at, is_usual
from mediaconform.fake_server.simulation.injections import (
    STEP_WORDS,
    WEBHOOK_FAULTS,
    Injection,
    of_a_job,
    of_a_webhook,
)
from mediaconform.fake_server.simulation.jobs import Job
from mediaconform.fake_server.simulation.visits import Visit

_USUAL_GENERATIONS = 5  # and the last


@dataclass(frozen=True)
class Trouble:
    id: str
    words: str
    injections: Sequence[Injection] = ()
    mishap: Literal["ctrl_c", "kill", "disk"] | None = None
    is_usual: bool = True
    former_ids: Sequence[str] = ()
    requirements: Sequence[str] = ()

    @classmethod
    def of(cls, injection: Injection) -> "Trouble":
        return cls(str(injection), injection.words, [injection], is_usual=is_usual(injection))

    @property
    def takes_time(self) -> bool:
        """Then it is a harm to wait for an hour. To sit out a provider that is down is none."""
        faults = [each.fault for each in self.injections]
        return not self.mishap and any(
            each.kind == "stall" or each.name in ("slow", "endless", "never") for each in faults
        )

    @property
    def is_unlucky(self) -> bool:
        """To lose a result to it is only a risk."""
        return bool(self.mishap) or any(each.fault.name == "empty_field" for each in self.injections)

    @property
    def may_take_long(self) -> bool:
        return self.takes_time or bool(self.mishap) or any(each.lasting for each in self.injections)


NO_FAULT = Trouble("no-fault", "Nothing went wrong at the provider.")


def possible_troubles(visits: Sequence[Visit], providers: Sequence[str], *, in_a_box: bool) -> list[Trouble]:
    """`visits` are those of the run with no fault. The faults are aimed at `providers`."""
    visits = [visit for visit in visits if visit.provider.name in providers]
    later = _generations(visits)[1:]
    # Where it uses several providers, a step's faults strike at the first that has the step.
    steps: dict[str, str] = {
        visit.step: visit.provider.name for visit in reversed(visits) if visit.step in STEP_WORDS
    }
    # Where a start waited for its job, the polls come once that wait runs out.
    if waiting := next((visit for visit in visits if visit.asks_to_wait), None):
        steps.setdefault("poll", waiting.provider.name)
    can_renew = "poll" in steps and any(visit.exchange.origin == "cdn" for visit in visits)

    def fits(injection: Injection) -> bool:
        return injection.step in steps and (can_renew or injection.fault.name != "expired")

    def aimed(injection: Injection) -> Injection:
        return replace(injection, provider=steps[injection.step])

    in_order = dict.fromkeys([*(visit.step for visit in visits if visit.step in steps), *steps])
    troubles = [Trouble.of(aimed(each)) for step in in_order for each in injections_at(step) if fits(each)]
    troubles += map(Trouble.of, _faults_of_jobs(visits))
    for name, (one, other) in PAIRS.items():
        if fits(one) and fits(other) and steps[one.step] == steps[other.step]:
            troubles.append(
                Trouble(
                    f"pair/{name}",
                    one.words_before(other),
                    [aimed(one), aimed(other)],
                )
            )
    for number, own in enumerate(later, 2):
        troubles += _at_generation(number, own, is_usual=number <= _USUAL_GENERATIONS or own is later[-1])
    return [*troubles, *_of_webhooks(visits), *_mishaps(visits, in_a_box)]


def _generations(visits: Sequence[Visit]) -> list[list[Visit]]:
    """The visits about each job, in the order of their starts."""
    own: dict[Job, list[Visit]] = {visit.job: [] for visit in visits if visit.started_job and visit.job}
    owners = {file: job for job in own for file in job.files}
    for visit in visits:
        job = visit.job or (owners.get(visit.file) if visit.file else None)
        if job and job in own:
            own[job].append(visit)
    return list(own.values())


def _faults_of_jobs(visits: Sequence[Visit]) -> list[Injection]:
    found: dict[str, str] = {}
    for visit in visits:
        if visit.job and visit.route:
            start, view = visit.job.start, visit.route.view or visit.job.start.view
            fits = {
                **dict.fromkeys(view.job_faults(start) if view else (), True),
                **dict.fromkeys(("endless", "slow"), not start.sync),
                "no_result": start.media is not None,
                "links_elsewhere": visit.gave_links,
            }
            found = {name: visit.provider.name for name in fits if fits[name]} | found
    return [of_a_job(name, provider=provider) for name, provider in sorted(found.items())]


def _at_generation(number: int, own: Sequence[Visit], *, is_usual: bool) -> Iterator[Trouble]:
    start = own[0]
    assert start.job
    steps = {visit.step for visit in own}
    for injection in (*AT_A_LATER_GENERATION, *_faults_of_jobs(own)):
        if injection.step in (*steps, "job") and injection.fault.name not in ("slow", "links_elsewhere"):
            words = f"In generation {number}: {injection.words[0].lower()}{injection.words[1:]}"
            aimed = replace(injection, provider=start.provider.name, generation=start.job.generation)
            yield Trouble(f"generation{number}/{injection}", words, [aimed], is_usual=is_usual)


def _of_webhooks(visits: Sequence[Visit]) -> list[Trouble]:
    has_one = any(visit.is_webhook and visit.exchange.answered for visit in visits)
    return [Trouble.of(of_a_webhook(name)) for name in WEBHOOK_FAULTS if has_one]


def _mishaps(visits: Sequence[Visit], in_a_box: bool) -> Iterator[Trouble]:
    if waiting := [
        visit
        for visit in visits
        if visit.step == "poll" or visit.asks_to_wait or (visit.is_webhook and visit.exchange.answered)
    ]:
        held = [of_a_job("slow", provider=waiting[0].provider.name)]
        yield Trouble("process/ctrl_c", "It got Ctrl-C while its job was running.", held, "ctrl_c")
        yield Trouble("process/kill", "It was killed while its job was running.", held, "kill")
    if in_a_box and any(visit.gave_result for visit in visits):
        yield Trouble("disk/full", "The disk was full from the first paid result on.", (), "disk")


def chosen_troubles(
    possible: Sequence[Trouble], patterns: Sequence[str], excluded: Sequence[str], *, slow: bool
) -> list[Trouble]:
    """Without the run with no fault, which a pattern may name."""
    selected = select([NO_FAULT, *possible], patterns, excluded)
    named = faults_named_by([NO_FAULT, *possible], patterns, lambda id: id.partition("/")[0])
    return [each for each in selected if each is not NO_FAULT and (slow or each.is_usual or each.id in named)]
