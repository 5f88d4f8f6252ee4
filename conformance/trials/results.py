"""`false-success` and `lost-result`: what the subject has, beside what the provider made."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from mediaconform.fake_server.simulation.jobs import File, Job
from mediaconform.fake_server.simulation.provider import FLAGGED
from mediaconform.fake_server.simulation.visits import Visit

from ..judge.harms import harm, risk
from ..judge.matching import Problem
from .subject import Outcome, Terms

HOUR_MS = 3_600_000


def media_of(visits: Sequence[Visit]) -> set[bytes]:
    jobs = {visit.job for visit in visits if visit.job and visit.job.final_state != FLAGGED}
    return {file.media.data for job in jobs for file in job.files}


def results_among(files: Mapping[str, bytes], media: Collection[bytes], unchanged: bool) -> list[bytes]:
    """A client that converts its media may have it in any file that is not empty."""
    return [data for data in files.values() if (data in media if unchanged else data)]


def false_successes(visits: Sequence[Visit], terms: Terms, outcome: Outcome) -> Iterator[Problem]:
    cancels = [visit for visit in visits if visit.step == "cancel"]
    if outcome.claims_cancel and all(visit.fault and visit.fault.start == "refused" for visit in cancels):
        yield harm("false-success", "the call", "reports a cancel that the provider never took")
    yield from _forgeries(visits, outcome)
    if not outcome.succeeded:
        return
    if handed_over := _handed_over(visits, terms, outcome):
        if handed_over.fault and handed_over.step == "poll":
            yield risk("false-success", "the call", "answers with no error, though its last poll had failed")
        return
    finished = [visit.job for visit in visits if visit.gave_result and visit.job]
    if not finished:
        message = "reports success, though no reply showed a finished job with a result"
        yield harm("false-success", "the call", message)
    true_urls = {url for job in finished for file in job.files for url in file.urls}
    for url in outcome.urls:
        if url not in true_urls:
            yield harm("false-success", "the call", f"reports {url}, which is no file of a finished job")
    if terms.files:
        yield from _wrong_files(visits, terms, outcome.files)


def _handed_over(visits: Sequence[Visit], terms: Terms, outcome: Outcome) -> Visit | None:
    """Its last request about a job that it left unfinished to its caller, by its id, where it may do so."""
    visits = visits[: outcome.answered_after]
    last = {visit.job: visit for visit in visits if visit.job and not visit.is_unasked}
    # A message is surely read only on a stream that the client opened to follow that job.
    followed = {job for job, visit in last.items() if visit.step != "start"}
    read = (visit for visit in visits if not visit.is_unasked or (visit.is_pushed and visit.job in followed))
    ended = {visit.job for visit in read if visit.told_end}
    said = b"\n".join([*(outcome.output or {}).values(), *outcome.records.values()])
    for job, visit in last.items():
        may_leave_it = outcome.may_be_unfinished or (terms.only_submits and visit.step == "start")
        if may_leave_it and job not in ended and _can_go_back_to(job, said):
            return visit
    return None


def _forgeries(visits: Sequence[Visit], outcome: Outcome) -> Iterator[Problem]:
    """A file may be a list of all that came, so only what the caller is told can show belief in a URL."""
    told = b"\n".join((outcome.output or {}).values())
    for index, visit in enumerate(visits):
        if visit.file and visit.file.is_forged:
            is_shown = any(signature.encode() in told for signature in visit.file.signatures)
            if visit.file.media.data in outcome.files.values() or (outcome.succeeded and is_shown):
                yield harm("false-success", "the call", "takes the file of a forged webhook for the result")
            elif visit.step == "download":
                yield risk(
                    "false-success", f"requests[{index}]", "fetches a file that a forged webhook named"
                )


def _wrong_files(visits: Sequence[Visit], terms: Terms, files: Mapping[str, bytes]) -> Iterator[Problem]:
    media = media_of(visits)
    not_media = {body for visit in visits if (body := _in_place_of_media(visit))}
    not_media |= {file.media.data for visit in visits if visit.job for file in visit.job.files} - media
    is_in_parts = any(
        data and data != whole and whole.endswith(data) for data in files.values() for whole in media
    )
    flaws = {
        name: flaw
        for name, data in files.items()
        if (flaw := _flaw(data, () if is_in_parts else media, not_media))
    }
    sound = {name: data for name, data in files.items() if name not in flaws}
    results = results_among(sound, media, terms.saves_media_unchanged)
    if len(results) >= terms.files:  # then any other file is its own business
        return
    for name, flaw in flaws.items():
        yield harm("false-success", f"the file {name}", f"is reported as the result, but {flaw}")
    never_came = any(visit.file for visit in visits) and not any(visit.gave_media for visit in visits)
    if never_came or not results:
        yield harm("false-success", "the call", "reports success, though none of its files is the media")


def _in_place_of_media(visit: Visit) -> bytes | None:
    """What a client that asked for the media could take for it."""
    reply, is_sync = visit.exchange.reply, visit.route is not None and visit.route.sync
    is_wrong = (visit.step == "download" and not visit.gave_media) or (is_sync and not visit.gave_result)
    return reply.content if reply and is_wrong and isinstance(reply.content, bytes) else None


def _flaw(data: bytes, media: Collection[bytes], not_media: Collection[bytes]) -> str | None:
    """Bytes that we never sent may be the client's own work. An empty file may be a mark, such as `.done`."""
    if not data or data in media:
        return None
    for whole in media:
        if whole.startswith(data):
            return f"is cut short: it has {len(data)} of {len(whole)} bytes"
        if data.endswith(whole) and data.startswith(
            (whole[:16], *not_media)
        ):  # it added a new try to an old one
            return "has other bytes before the media"
    return "is not the media" if data in not_media else None


def lost_results(visits: Sequence[Visit], terms: Terms, outcome: Outcome) -> Iterator[Problem]:
    """When a client gives up, for any reason, it must account for the paid work that it knew of."""
    if outcome.waited_until_ms is not None and _has_uncollected_work(
        visits, outcome.waited_until_ms - HOUR_MS
    ):
        yield harm("lost-result", "the call", "was still waiting an hour after its job was done")
    if outcome.succeeded is None or outcome.output is None:
        return
    results = results_among(outcome.files, media_of(visits), terms.saves_media_unchanged)
    if outcome.succeeded and len(results) >= terms.files:
        return
    files = [*outcome.records.values(), *map(str.encode, outcome.files), *outcome.files.values()]
    said = b"\n".join([*outcome.output.values(), *files])
    heard = [visit for visit in visits[: -1 if outcome.timed_out else None] if visit.exchange.answered]
    # A client that converts its media, or sends it on, has it in a form or a place that we cannot check.
    keeps_out_of_sight = not terms.saves_media_unchanged and bool(results or not terms.files)
    with_result, came = {visit.job for visit in heard if visit.gave_result}, _files_that_came(heard)
    for job in _known_jobs(visits, heard, outcome.is_hurried):
        has_result = job in with_result
        if ("download" if has_result else "poll") not in terms.careful_at or _can_go_back_to(job, said):
            continue
        lost = [
            file
            for file in job.files
            if not (_is_kept(file, job, results, said) or (keeps_out_of_sight and file in came))
        ]
        if lost or not (job.files or has_result):
            finding = risk if outcome.is_unlucky else harm
            yield finding("lost-result", "the call", _words_for_loss(visits, job, has_result))


def _has_uncollected_work(visits: Sequence[Visit], done_by_ms: float) -> bool:
    jobs = {visit.job for visit in visits if visit.job and visit.job.billing != "free"}
    done = (job for job in jobs if job.final_state == "succeeded" and job.due_ms <= done_by_ms)
    return not {file for job in done for file in job.files} <= _files_that_came(visits)


def _known_jobs(visits: Sequence[Visit], heard: Sequence[Visit], is_hurried: bool) -> list[Job]:
    """Those with a result to lose. It knew of one once a whole reply had named it, or it had asked about it."""
    # What the provider sent unasked may not have been read, or not have been understood as its own.
    told = [visit.job for visit in heard if (visit.gave_id or visit.gave_result) and not visit.is_unasked]
    if is_hurried:
        fetched = {visit.file for visit in visits}
        told = [job for job in told if job and (job.webhook_url or not fetched.isdisjoint(job.files))]
    asked = [visit.job for visit in visits if visit.step != "start" and not visit.is_unasked]
    jobs = [job for job in dict.fromkeys([*told, *asked]) if job]
    has_work = [job for job in jobs if job.files or job.start.media is None]
    return [job for job in has_work if job.final_state in ("succeeded", "running")]


def _can_go_back_to(job: Job, said: bytes) -> bool:
    return not (job.start.sync or job.deleted) and job.id.encode() in said


def _is_kept(file: File, job: Job, results: Collection[bytes], said: bytes) -> bool:
    """A URL is known by its signature, without which it is useless, and which no escaping changes."""
    if file.media.data in results or file.media.data in said or file.media.base64.encode() in said:
        return True
    return not job.deleted and any(mark.encode() in said for mark in file.signatures or [file.id])


def _files_that_came(visits: Sequence[Visit]) -> set[File]:
    gave = [visit for visit in visits if visit.gave_media]
    in_replies = {file for visit in gave if visit.job for file in visit.job.files}
    return in_replies | {visit.file for visit in gave if visit.file}


def _words_for_loss(visits: Sequence[Visit], job: Job, has_result: bool) -> str:
    if job.deleted:
        return "deleted a finished job, whose result it had not saved"
    if has_result:
        words = "ended without a file that was paid for, and gave neither its URL nor the job's id"
    else:
        words = "gave up on a job that was paid for, and neither showed, recorded nor cancelled it"
    faults = [visit.fault for visit in visits if visit.fault]
    return words + (". Asking again would have worked" if len(faults) == 1 and faults[0].temporary else "")
