"""A run's requests in a few lines, with each charge."""

import itertools
from collections.abc import Sequence

from mediaconform.conformance.reports.model import Moment
from mediaconform.fake_server.simulation.injections import STEP_WORDS
from mediaconform.fake_server.simulation.visits import Visit

_KEPT_AT_EACH_END = 5


def timeline_of(visits: Sequence[Visit]) -> list[Moment]:
    """Requests that are alike share a line. Each charge has its own."""
    moments: list[Moment] = []
    alike = itertools.groupby(
        enumerate(visits, 1), lambda each: (_words(each[1]), each[1].started_job and each[0])
    )
    for (text, _), group in alike:
        numbers, (first, *_) = zip(*group, strict=True)
        at_ms = round(first.exchange.at_ms - visits[0].exchange.at_ms)
        moments.append({"atMs": at_ms, "requests": [numbers[0], numbers[-1]], "text": text})
        if first.started_job and first.job and first.job.billing != "free":
            moments[-1]["charge"] = first.job.billing
    middle = moments[_KEPT_AT_EACH_END:-_KEPT_AT_EACH_END]
    if len(middle) > 1:
        charges = sum("charge" in moment for moment in middle)
        requests = [middle[0]["requests"][0], middle[-1]["requests"][1]]
        text = f"more requests, {charges or 'none'} of them charged"
        moments[_KEPT_AT_EACH_END:-_KEPT_AT_EACH_END] = [
            {"atMs": middle[0]["atMs"], "requests": requests, "text": text}
        ]
    return moments


def _words(visit: Visit) -> str:
    if visit.is_unasked:
        return f"{visit.provider.name} sends a {'webhook' if visit.is_webhook else 'message'}"
    reply = visit.exchange.reply
    met = visit.fault.words if visit.fault else f"HTTP {reply.status}" if reply else "no reply"
    step = "redirect" if visit.redirected_from else STEP_WORDS.get(visit.step, "request")
    news = (
        "the file"
        if visit.gave_media
        else "the result"
        if visit.gave_result
        else "the job's end" * visit.told_end
    )
    return f"{step} at {visit.provider.name}: {met}" + (f", with {news}" if news else "")
