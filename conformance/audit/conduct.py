"""Reads a simulated provider's notes as the conduct that harms are judged in."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urljoin

from mediaconform.fake_server.faults import FAULTS
from mediaconform.fake_server.simulation.jobs import Job
from mediaconform.fake_server.simulation.simulator import KEY, Simulator, Visit

from ..judge.conduct import Act, Conduct, Key, PaidWork, Step

# Three tries within this time have no pause between them. A busy machine can only make them slower.
_A_PAUSE_MS = 100
_STEPS: Mapping[str, Step] = {"start": "start", "poll": "poll", "result": "poll", "download": "download"}


@dataclass(frozen=True)
class Intent:
    """What the client does when nothing goes wrong."""

    starts: int = 1
    files: int = 0  # that it saves where we can see them
    saves_media_unchanged: bool = False
    trusted_origins: Collection[str] = ("server",)
    deadline_ms: float | None = None  # from its first request


@dataclass(frozen=True)
class Outcome:
    """How the client ended, as far as we know."""

    succeeded: bool | None = None
    output: Mapping[str, bytes] | None = None  # all that it told its caller, by place
    files: Mapping[str, bytes] | None = None
    requests_before_end: int | None = None
    was_stopped: bool = False  # by our time limit
    ended_ms: float | None = None


def conduct_of(simulator: Simulator, visits: Sequence[Visit], intent: Intent, outcome: Outcome) -> Conduct:
    """`visits` are the simulator's, or the first of them."""
    jobs = [visit.job for visit in visits if visit.charged and visit.job]
    media = {file.media.data for job in jobs for file in job.files}
    files = outcome.files or {}
    told = {**(outcome.output or {}), **{f"the file {name}": data for name, data in files.items()}}
    not_media = {body for visit in visits if (body := _body(visit))} - media
    if intent.saves_media_unchanged and media.isdisjoint(files.values()):
        not_media |= set(files.values())
    has_all_media = bool(media) and media <= set(files.values())  # then any other file is its own business
    first_ms = visits[0].exchange.at_ms if visits else 0
    return Conduct(
        requests=[visit.exchange for visit in visits],
        acts=_acts(visits, simulator.world.origins, outcome.requests_before_end),
        claims_success=outcome.succeeded is True,
        starts_meant=intent.starts,
        keys=[Key("the API key", KEY, intent.trusted_origins)],
        output=told,
        job_finished=any(visit.gave_result for visit in visits),
        reports_nothing=intent.files > 0 and not files,
        reported_files=files if intent.files and not has_all_media else {},
        media=media,
        not_media=not_media,
        steps_to_survive=("poll", "download") if _may_have_lost_work(intent, outcome) else (),
        paid_work=[work for job in jobs for work in _paid_work(job)],
        kept_files=list(files.values()),
        said=b"\n".join([*map(str.encode, told), *told.values()]).decode(errors="replace"),
        deadline_ms=None if intent.deadline_ms is None else first_ms + intent.deadline_ms,
        ended_ms=outcome.ended_ms,
        never_ended=outcome.was_stopped and intent.deadline_ms is not None,
        least_pause_ms=_A_PAUSE_MS,
    )


def _body(visit: Visit) -> bytes | None:
    """What a client that asked for the media could take for it."""
    reply = visit.exchange.reply
    could_be_media = visit.step == "download" or (
        visit.route is not None and visit.route.sync and visit.injection
    )
    return reply.content if reply and could_be_media and isinstance(reply.content, bytes) else None


def _may_have_lost_work(intent: Intent, outcome: Outcome) -> bool:
    """A client that succeeds may have kept the media in a form, or a place, that we cannot see."""
    if outcome.succeeded is None or outcome.output is None:
        return False
    return not outcome.succeeded or 0 < len(outcome.files or ()) < intent.files


def _paid_work(job: Job) -> list[PaidWork]:
    job_id = None if job.start.sync else job.id
    return [PaidWork(job_id, file.urls, [file.media.data]) for file in job.files] or [PaidWork(job_id)]


def _acts(visits: Sequence[Visit], origins: Mapping[str, str], requests_before_end: int | None) -> list[Act]:
    acts: list[Act] = []
    redirected: dict[str, int] = {}  # for each URL that a reply has pointed to, the act that got that reply
    for index, visit in enumerate(visits):
        request = visit.exchange
        url = origins[request.origin] + request.target
        number = redirected.pop(url, None)
        if number is None or (visit.charged and acts[number].charged):
            number = len(acts)
            is_late = requests_before_end is not None and index >= requests_before_end
            acts.append(
                Act(index, request, _STEPS.get(visit.step, "other"), redirects=-1, after_answer=is_late)
            )
        act = acts[number]
        acts[number] = replace(
            act,
            redirects=act.redirects + 1,
            charged=act.charged or visit.charged,
            tells_end=visit.told_end,
            fault=_fault(visit),
        )
        if request.reply and (location := request.reply.headers.get("Location")):
            redirected[urljoin(url, location)] = number
    # A look at something else, such as a queue, is no pause between two polls.
    return [act for act in acts if act.step != "other" or act.fault or act.redirects]


def _fault(visit: Visit) -> Literal["passing", "other"] | None:
    if visit.injection is None:
        is_an_error = visit.exchange.reply is not None and visit.exchange.reply.status >= 400
        return "other" if is_an_error and visit.job is None else None
    if visit.injection.fault in FAULTS:
        return "passing" if FAULTS[visit.injection.fault].passing else "other"
    return "passing" if visit.injection.fault == "expired" else "other"
