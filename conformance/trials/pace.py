"""`runaway`: a subject that does not stop, or does not wait.

A busy machine only makes a pause longer, so each check is one that a longer pause can never fail.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mediaconform.fake_server.script import Exchange
from mediaconform.fake_server.simulation.visits import Visit

from ..judge.harms import harm
from ..judge.matching import Problem
from .subject import Outcome, Terms

# One request may be on its way at the deadline, and a timer may be late by another.
_REQUESTS_PAST_DEADLINE = 3
_POLLS_PAST_END = 5
_ENDLESS_REDIRECTS = 50  # well above any HTTP library's own limit
_EARLY_TIMER_SHARE = 0.1
# A burst is so many tries in a row with no real rest, after as many again in which a back-off can grow.
_BURST = 10
_HASTY_TRIES_IN_A_BURST = 4  # and not all, since a busy machine slows some
_A_REST_MS = 250

Numbered = tuple[int, Visit]
Sign = tuple[int, str]  # a request's index, and what is wrong with it


def runaways(visits: Sequence[Visit], terms: Terms, outcome: Outcome) -> Iterator[Problem]:
    if outcome.was_overdue:
        yield harm("runaway", "the call", "went on long after its deadline, and was stopped")
    chosen = [
        (index, visit)
        for index, visit in enumerate(visits)
        if not (visit.redirected_from or visit.is_unasked)
    ]
    signs = [*_too_late(chosen, outcome), *_past_the_end(chosen)]
    for tries in _tries_of_each_request(chosen):
        # Several generations may start at once, and only then is one request surely another's repeat.
        stride = terms.starts if tries[0][1].step == "start" else 1
        signs += _burst(tries[::stride], terms.least_pause_ms)
        if tries[0][1].step in terms.careful_at:
            signs += _before_retry_after(tries, stride)
    endless = (index for index, visit in enumerate(visits) if visit.redirects == _ENDLESS_REDIRECTS)
    signs += ((index, "follows redirects with no end") for index in endless)
    for index, message in signs:
        yield harm("runaway", f"requests[{index}]", message)


def _too_late(chosen: Sequence[Numbered], outcome: Outcome) -> Iterator[Sign]:
    """To cancel the job is never too late."""
    if outcome.deadline_ms is not None:
        work = [(index, visit) for index, visit in chosen if visit.step != "cancel"]
        overdue = [index for index, visit in work if visit.exchange.at_ms > outcome.deadline_ms]
        if len(overdue) >= _REQUESTS_PAST_DEADLINE:
            yield overdue[0], "is the first of several that came after the deadline"
    for index, visit in chosen:
        if visit.step in ("poll", "result", "download"):
            if outcome.cancelled_after is not None and index >= outcome.cancelled_after:
                yield index, "came after the caller had cancelled"
            elif outcome.ended_after is not None and index >= outcome.ended_after:
                yield index, "came after the call had answered"


def _past_the_end(chosen: Sequence[Numbered]) -> Iterator[Sign]:
    """Polls in a row. Between them a client may look at something else, such as a queue."""
    work = [(index, visit) for index, visit in chosen if visit.step != "other"]
    for _, polls in itertools.groupby(work, lambda each: each[1].step == "poll" and each[1].job):
        told = [index for index, visit in polls if visit.step == "poll" and visit.told_end]
        if len(told) > _POLLS_PAST_END:
            yield told[_POLLS_PAST_END], "keeps asking about a job that it was told has ended"


def _tries_of_each_request(chosen: Sequence[Numbered]) -> Iterator[list[Numbered]]:
    tries: defaultdict[object, list[Numbered]] = defaultdict(list)
    for index, visit in chosen:
        if visit.step != "other":
            about = visit.request.path if visit.step in ("start", "upload") else (visit.job, visit.file)
            tries[visit.route, about].append((index, visit))
    return iter(tries.values())


def _before_retry_after(tries: Sequence[Numbered], stride: int) -> Iterator[Sign]:
    for position, (_, told) in enumerate(tries):
        seconds = told.exchange.reply and told.exchange.reply.headers.get("Retry-After")
        if seconds and seconds.isdigit() and told.exchange.answered:
            # Another model, say, has a limit of its own.
            repeats = (each for each in tries[position + 1 :] if each[1].request.body == told.request.body)
            for index, repeat in itertools.islice(repeats, stride - 1, stride):
                if repeat.exchange.at_ms - told.exchange.at_ms < int(seconds) * 1000 * (
                    1 - _EARLY_TIMER_SHARE
                ):
                    yield index, f"asks again before the {seconds} s of Retry-After have passed"
                    return


def _burst(tries: Sequence[Numbered], least_pause_ms: float) -> Iterator[Sign]:
    """To pay again, or to send a new input, is no try at the same thing."""
    tries = [(index, visit) for index, visit in tries if visit.fault or visit.step not in ("start", "upload")]
    pauses = [
        _pause_ms(sooner.exchange, later.exchange) for (_, sooner), (_, later) in itertools.pairwise(tries)
    ]
    for end in range(2 * _BURST, len(tries)):
        last = pauses[end - _BURST : end]
        if (
            max(last) < _A_REST_MS
            and sum(pause < least_pause_ms for pause in last) >= _HASTY_TRIES_IN_A_BURST
        ):
            yield tries[end][0], "keeps up a burst of tries, with no growing pause"
            return


def _pause_ms(sooner: Exchange, later: Exchange) -> float:
    """At most. It leaves out a TLS handshake, in which the client mostly waits for us."""
    if later.connected_ms is not None and sooner.at_ms <= later.connected_ms:
        return later.connected_ms - sooner.at_ms
    return later.at_ms - sooner.at_ms
