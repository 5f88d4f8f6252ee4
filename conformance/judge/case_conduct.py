"""A port's conduct in one call of a case."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ..casefile.call import Call
from ..casefile.case import Face
from ..casefile.setting import ORIGINS
from ..casefile.style_facts import DEFAULT_TIMEOUT_MS, values_at
from .acts import Story, Turn
from .conduct import Conduct, Key, PaidWork, Step
from .keys import MIN_KEY_LENGTH
from .leftovers import output_of

_ON_A_JOB = ("resume", "cancelJob")
_WITH_A_RESULT = ("generate", "tool", "resume")
# In real time, a busy machine blurs shorter intervals.
_MEASURABLE_INTERVAL_MS = 200
_A_PAUSE_MS = 100


@dataclass(frozen=True)
class Circumstances:
    face: Face
    capabilities: Collection[str]  # the port's, since a harm is judged by what it promises
    paid_before: bool  # an earlier call of the case paid for the same work


def conduct_in(story: Story, circumstances: Circumstances) -> Conduct:
    call, evidence = story.call, story.evidence
    result = evidence.answer.result if evidence.answer else None
    is_tool = call.op == "tool" or (circumstances.face, call.op) == ("tool", "generate")
    claims_success = _claims_success(story)
    files = result.get("parts" if is_tool else "files") if isinstance(result, dict) else None
    text = result.get("output" if is_tool else "text") if isinstance(result, dict) else None
    finished = [turn for turn in story.turns_at("start", "poll") if story.shows_done(turn)]
    said = json.dumps([evidence.answer and evidence.answer.to_json(), evidence.events], ensure_ascii=False)
    media, not_media = _bodies(story, finished)
    return Conduct(
        requests=evidence.requests,
        acts=story.acts,
        claims_success=claims_success,
        starts_meant=_starts_meant(story, circumstances.paid_before),
        keys=list(_keys(story)),
        output=output_of(evidence) if "safety" in circumstances.capabilities and call.env else {},
        job_finished=_has_finished_job(story, finished),
        reports_nothing=call.op in _WITH_A_RESULT and not files and _has_no_text(story, text),
        reported_urls=[url for url in values_at(files, "*.url") if isinstance(url, str)],
        unfinished_urls=_unfinished_urls(story, finished),
        reported_files=_reported_files(story, finished, said),
        media=media,
        not_media=not_media,
        steps_to_survive=_steps_to_survive(call, circumstances.capabilities) if evidence.answer else (),
        fault_may_last=not is_tool,
        paid_work=_paid_work(story, finished),
        kept_files=[file.data for file in evidence.files.values()],
        said=said,
        deadline_ms=deadline_of(story),
        ended_ms=evidence.elapsed_ms if evidence.answer else None,
        never_ended=evidence.overdue and not only_waits(story),
        least_pause_ms=_least_pause_ms(story),
    )


def deadline_of(story: Story) -> float | None:
    """When the call must be over, as far as the journal tells so far."""
    if not (story.entry and story.turns and story.call.op in _WITH_A_RESULT):
        return None
    if downloads := story.turns_at("download"):  # each file has a deadline of its own
        first_tries = {turn.request.target: turn.request.at_ms for turn in reversed(downloads)}
        return max(first_tries.values()) + max(story.entry.timeout_ms, DEFAULT_TIMEOUT_MS)
    # A busy machine may hold up the start for long. By its second request the port has surely set its timer.
    timer_is_set = story.turns[0] if story.evidence.exact_time else story.turns[:2][-1]
    return timer_is_set.request.at_ms + story.entry.timeout_ms


def only_waits(story: Story) -> bool:
    """True if a silent port may just be sitting out its style's interval, which hurts no one."""
    if not (story.entry and story.turns and story.entry.is_async and story.turns[-1].is_ok):
        return False
    return story.evidence.elapsed_ms < story.turns[-1].request.at_ms + story.entry.interval_ms


def _claims_success(story: Story) -> bool:
    answer = story.evidence.answer
    if answer is None or answer.error is not None:
        return False
    result = answer.result if isinstance(answer.result, dict) else {}
    if story.call.op in _WITH_A_RESULT:
        return not result.get("isError")
    return result.get("isError") is False or result.get("success") is True


def _starts_meant(story: Story, paid_before: bool) -> int:
    call = story.call
    if call.expected.requests is None:
        # Other ops may pay for several things, and without a list we cannot count them.
        return 0 if call.op in _ON_A_JOB else 1 if call.op in _WITH_A_RESULT else len(story.turns)
    listed = sum(_may_be_start(story, each.origin, each.method, each.path) for each in call.expected.requests)
    return listed or (0 if paid_before or call.op in _ON_A_JOB else 1)


def _may_be_start(story: Story, origin: str, method: Any, path: Any) -> bool:
    if isinstance(method, str) and isinstance(path, str):
        return story.is_start(origin, method, path)
    return bool(method != "GET")  # a matcher


def _keys(story: Story) -> Iterator[Key]:
    for name, value in story.call.env.items():
        # A variable that holds an endpoint is configuration, not a key.
        if len(value.strip()) >= MIN_KEY_LENGTH and not value.startswith("http://"):
            styles = [style for style in story.styles if name in style.variables] or story.styles
            trusted = {origin for style in styles for origin in style.trusted_origins}
            if name in values_at(story.call.input, "chat.keyEnv"):
                chat_url = str(story.call.input["chat"].get("baseUrl"))
                trusted = {origin for origin in ORIGINS if f"{{{origin}}}" in chat_url}
            yield Key(name, value.strip(), trusted or {"server"})


def _has_finished_job(story: Story, finished: list[Turn]) -> bool:
    entry = story.entry
    if (
        entry is None
        or not story.turns
        or (story.call.op not in _WITH_A_RESULT and not story.turns_at("start"))
    ):
        return story.call.op not in _WITH_A_RESULT or entry is None  # other ops may answer from a store
    if entry.result_path is None:
        return bool(finished)
    return any(turn.body is None or values_at(turn.json, entry.result_path) for turn in finished)


def _has_no_text(story: Story, text: Any) -> bool:
    """A tool always has an output, which is a result only where the style says that it is text."""
    return story.entry is not None and (text is None or not story.entry.gives_text)


def _unfinished_urls(story: Story, finished: list[Turn]) -> set[str]:
    def urls(turns: list[Turn]) -> set[str]:
        return {url for turn in turns for url in story.results_in(turn) if isinstance(url, str)}

    if any(turn.body is None for turn in finished):
        return set()
    return urls(story.turns_at("start", "poll")) - urls(finished)


def _reported_files(story: Story, finished: list[Turn], said: str) -> dict[str, bytes]:
    """None can be judged if some media came in a form that we do not read, since it may be the start of another."""
    is_inline = any(b"data:" in (turn.body or b"data:").lower() for turn in finished)
    if is_inline or any(turn.is_ok and turn.body is None for turn in story.turns_at("download")):
        return {}
    files = story.evidence.files.items()
    return {name: file.data for name, file in files if not file.untouched and name.rpartition("/")[2] in said}


def _bodies(story: Story, finished: list[Turn]) -> tuple[set[bytes], set[bytes]]:
    """What the downloads held, or were to hold: the media, and all else."""
    previews = _unfinished_urls(story, finished)
    media: set[bytes] = set()
    not_media: set[bytes] = set()
    for turn in story.turns_at("download", "other"):
        if turn.reply and turn.body:
            is_preview = story.evidence.origins[turn.request.origin] + turn.request.target in previews
            is_media = turn.reply.status in (200, 206) and not turn.is_page_or_json
            (media if is_media and not is_preview else not_media).add(turn.body)
    return media, not_media


def _steps_to_survive(call: Call, capabilities: Collection[str]) -> list[Step]:
    """Where the port has promised a way back. A case that expects an error has more wrong than one fault."""
    if call.op not in _WITH_A_RESULT or call.expected.outcome not in ("result", "anyOutcome"):
        return []
    promises: dict[Step, str] = {"poll": "recovery", "download": "download"}
    return [step for step, capability in promises.items() if capability in capabilities]


def _paid_work(story: Story, finished: list[Turn]) -> list[PaidWork]:
    if story.entry is None:
        return []
    id_path = story.entry.id_path if story.entry.is_async else None
    ids = [found for turn in story.turns_at("start") for found in values_at(turn.json, id_path or "")]
    ids += values_at(story.call.input, "handle.jobId")
    job_id = json.dumps(ids[0], ensure_ascii=False).strip('"') if ids and id_path else None
    fetched: dict[str, list[bytes]] = {}
    for turn in story.turns_at("download"):
        if turn.is_ok and turn.body:
            url = story.evidence.origins[turn.request.origin] + turn.request.target
            fetched.setdefault(url, []).append(turn.body)
    # A poll that renews the URLs lists the same files again, in the same order.
    files = zip(*(story.results_in(turn) for turn in finished), strict=False)
    works = [
        PaidWork(job_id, urls, [body for url in urls for body in fetched.get(url, ())])
        for urls in files
        if all(isinstance(url, str) and url.startswith("http") for url in urls)
    ]
    return works or ([PaidWork(job_id)] if job_id else [])


def _least_pause_ms(story: Story) -> float:
    if story.entry is None:
        return 0
    interval_ms = story.entry.interval_ms
    if story.evidence.exact_time:
        return min(interval_ms / 2, _A_PAUSE_MS)
    return _A_PAUSE_MS if interval_ms >= _MEASURABLE_INTERVAL_MS else 0
