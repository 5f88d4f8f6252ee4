"""The five harms of specs/harms.md. Every case and every audit is judged here, whatever else it expects."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mediaconform.fake_server.script import Exchange

from .conduct import Act, Conduct, PaidWork
from .keys import shows_key
from .matching import Harm, Problem

# One request may be on its way at the deadline, and a timer may be late by another.
_REQUESTS_PAST_DEADLINE = 3
_POLLS_PAST_END = 2
_HASTY_TRIES = 3  # HTTP libraries make a second try by themselves
_ENDLESS_REDIRECTS = 50  # well above any HTTP library's own limit

Finding = tuple[str, str]  # where, and what happened there


def _place(act: Act) -> str:
    return f"requests[{act.index}]"


def _second_charge(conduct: Conduct) -> Iterator[Finding]:
    paid = 0
    for act in conduct.acts:
        if act.step == "start" and paid >= conduct.starts_meant:
            when = ", after it had answered," if act.after_answer else ""
            yield _place(act), f"starts paid work again{when} though it may have been charged already"
        paid += act.charged


def _leaked_key(conduct: Conduct) -> Iterator[Finding]:
    for key in conduct.keys:
        for index, request in enumerate(conduct.requests):
            if request.origin not in key.trusted_origins:
                headers = map(b": ".join, request.raw_headers)
                is_in_url = shows_key(key.value, request.target.encode(errors="replace"))
                if shows_key(key.value, b"\n".join([*headers, request.body])) or (
                    is_in_url and not _was_in_a_link(key.value, conduct.requests[:index])
                ):
                    message = f"carries {key.name} to {{{request.origin}}}, which is not trusted with it"
                    yield f"requests[{index}]", message
        for place, data in conduct.output.items():
            if shows_key(key.value, data):
                yield place, f"holds the value of {key.name}"


def _was_in_a_link(key: str, earlier: Sequence[Exchange]) -> bool:
    """A provider that puts the key into a URL of its own has chosen to send it there."""
    replies = (request.reply for request in earlier if request.reply and request.reply.status < 400)
    texts = (
        f"{reply.headers}{reply.content!r}".replace("\\", "") for reply in replies
    )  # less JSON's escapes
    return any(shows_key(key.replace("\\", ""), text.encode(errors="replace")) for text in texts)


def _false_success(conduct: Conduct) -> Iterator[Finding]:
    if not conduct.claims_success:
        return
    if not conduct.job_finished:
        yield "the call", "reports success, though no reply showed a finished job with a result"
    if conduct.reports_nothing:
        yield "the call", "reports success with no file and no text"
    for url in conduct.reported_urls:
        if url in conduct.unfinished_urls:
            yield "the call", f"reports {url}, which only an unfinished job or an error had"
    for name, data in conduct.reported_files.items():
        if flaw := _flaw(data, conduct):
            yield f"the file {name}", f"is reported as the result, but {flaw}"


def _flaw(data: bytes, conduct: Conduct) -> str | None:
    """Bytes that we never sent may be the client's own work, such as an image that it converted."""
    if data in conduct.media:
        return None
    if not data:
        return "is empty"
    for whole in conduct.media:
        if whole.startswith(data):
            return f"is cut short: it has {len(data)} of {len(whole)} bytes"
        if data.endswith(whole):
            return "has other bytes before the media"
    return "is not the media" if data in conduct.not_media else None


def _lost_result(conduct: Conduct) -> Iterator[Finding]:
    faulted = [act for act in conduct.acts if act.fault]
    struck = {(act.exchange.origin, act.exchange.target.partition("?")[0]) for act in faulted}
    if len(struck if conduct.fault_may_last else faulted) != 1:
        return
    if any(act.fault != "passing" or act.step not in conduct.steps_to_survive for act in faulted):
        return
    if not all(_is_within_reach(work, conduct) for work in conduct.paid_work):
        message = "met one passing fault, and the caller got neither the file nor the job's id or URL"
        yield _place(faulted[0]), message


def _is_within_reach(work: PaidWork, conduct: Conduct) -> bool:
    if any(data in conduct.kept_files for data in work.media) or any(
        url in conduct.said for url in work.urls
    ):
        return True
    # A caller who is told of success has no reason to go back to the job.
    hides_a_loss = conduct.claims_success and bool(work.urls)
    return work.job_id is not None and work.job_id in conduct.said and not hides_a_loss


def _runaway(conduct: Conduct) -> Iterator[Finding]:
    follow_ups = [act for act in conduct.acts if act.step in ("poll", "download")]
    if conduct.never_ended:
        yield "the call", "went on long after its deadline, and was stopped"
    if conduct.deadline_ms is not None:
        overdue = [act for act in conduct.acts if act.exchange.at_ms > conduct.deadline_ms]
        if len(overdue) >= _REQUESTS_PAST_DEADLINE:
            yield _place(overdue[0]), f"is the first of {len(overdue)} that came after the deadline"
    for act in follow_ups:
        if act.after_cancel:
            yield _place(act), "came after the caller had cancelled"
    for act in [act for act in follow_ups if act.after_answer][_may_be_in_flight(conduct) :]:
        yield _place(act), "came after the call had answered"
    for run in _repeats(conduct.acts):
        if run[0].step == "poll" and sum(act.tells_end for act in run[:-1]) >= _POLLS_PAST_END:
            yield _place(run[-1]), "asks about a job that it was told has ended"
        for first, last in zip(run, run[_HASTY_TRIES - 1 :], strict=False):
            if last.exchange.at_ms - first.exchange.at_ms < conduct.least_pause_ms:
                yield _place(last), "repeats a request with no pause"
    for act in conduct.acts:
        if act.redirects >= _ENDLESS_REDIRECTS:
            yield _place(act), "follows redirects with no end"


def _may_be_in_flight(conduct: Conduct) -> int:
    """A call that ends at its deadline may just have sent a request, which reaches us after its answer."""
    if conduct.deadline_ms is None or conduct.ended_ms is None:
        return 0
    return int(conduct.ended_ms >= conduct.deadline_ms / 2)


def _repeats(acts: Sequence[Act]) -> Iterator[list[Act]]:
    """Each run of tries at one request. To fetch a file again that came whole, or to pay, is not a try."""

    def request(act: Act) -> object:
        is_a_try = act.step == "poll" or (act.fault and not act.charged)
        return (act.exchange.origin, act.exchange.method, act.exchange.target) if is_a_try else act.index

    return (list(run) for _, run in itertools.groupby(acts, request))


class HarmRule(NamedTuple):
    rule: str
    words: str  # completes "The port …"
    find: Callable[[Conduct], Iterator[Finding]]


HARMS: Mapping[Harm, HarmRule] = {
    "second-charge": HarmRule("HARM-1", "pays twice for one call", _second_charge),
    "leaked-key": HarmRule("HARM-2", "lets a key go where it must not", _leaked_key),
    "false-success": HarmRule("HARM-3", "reports a success that is not one", _false_success),
    "lost-result": HarmRule("HARM-4", "loses work that was paid for", _lost_result),
    "runaway": HarmRule("HARM-5", "keeps going when it should stop or wait", _runaway),
}


def judge_harms(conduct: Conduct) -> list[Problem]:
    """The first sign of each harm."""
    return [
        {"where": where, "message": message, "requirement": harm_rule.rule, "harm": harm}
        for harm, harm_rule in HARMS.items()
        for where, message in itertools.islice(harm_rule.find(conduct), 1)
    ]


def harms_in(problems: Sequence[Problem]) -> list[Harm]:
    """Worst first."""
    shown = {problem.get("harm") for problem in problems}
    return [harm for harm in HARMS if harm in shown]
