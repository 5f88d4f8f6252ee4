"""What a reply says about a job, by the conditions of a wire entry."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..core.call import Job
from ..core.errors import Code, MediaError
from ..core.form import job_id_in
from ..core.values import read_number
from .entry import FAULT, WireEntry
from .selectors import Condition, Reading
from .steps import Step

MAX_CAPTURE_LENGTH = 8192
# A server in Python writes NaN unasked, and others paste base64 into a string with its line breaks.
LENIENT_JSON = json.JSONDecoder(parse_float=read_number, parse_constant=lambda _: None, strict=False)


def weigh(entry: WireEntry, error: MediaError, reply: Any) -> None:
    """The body outranks the status, at every step."""
    reading = Reading(reply)
    if reading.first_that_holds(entry.refused):
        error.code = "refused"
    elif reading.first_that_holds(entry.pending):
        error.is_pending = error.may_be_charged = True
    with suppress(ValueError):
        error.may_be_charged |= any(float(text) > 0 for text in reading.texts(entry.cost))


def partial_failure(verb: str, job: Job) -> MediaError | None:
    reason = job.captures.get(FAULT)
    return MediaError("job_failed", f"{_subject(verb, job.id)} failed in part: {reason}") if reason else None


def _subject(verb: str, job_id: str | None) -> str:
    return f"job {job_id}" if job_id else f"{verb}:"


@dataclass(frozen=True, repr=False)
class Replies:
    entry: WireEntry
    quote: Callable[[str], str]

    def after_start(self, step: Step, reply: Any) -> Job:
        reading = Reading(reply)
        found = reading.captures(step.capture)
        captures = {name: text for name, text in found.items() if len(text) <= MAX_CAPTURE_LENGTH}
        if rule := reading.first_that_holds(self.entry.partly_failed):
            captures[FAULT] = self._reason(reading, rule)
        job = Job(None, "completed", captures=captures)
        if not self.entry.is_async:
            return self.after_last_step(job, reply)
        try:
            job = replace(job, id=job_id_in(self.entry.verb, reply, self.entry.id_path))
        except MediaError as no_id:
            raise self._failure_in(reading) or self._explained(no_id, reading) from None
        return self.after_poll(job, reply)  # which gives the job its true status: it may be done at once

    def after_poll(self, job: Job, reply: Any) -> Job:
        reading = Reading(reply, job.id)
        status = reading.text(self.entry.status)
        if failure := self._failure_in(reading):
            return Job(job.id, status or "failed", reply, failure=failure, captures=job.captures)
        if reading.first_that_holds(self.entry.done):
            return Job(job.id, status or "completed", reply, done=True, captures=job.captures)
        return Job(job.id, status or "running", reply, captures=job.captures)

    def after_last_step(self, job: Job, reply: Any) -> Job:
        failure = self._failure_in(Reading(reply, job.id))
        return replace(job, reply=reply, done=failure is None, failure=failure)

    def _failure_in(self, reply: Reading) -> MediaError | None:
        if refusal := reply.first_that_holds(rule for rule in self.entry.refused if not rule.if_empty):
            return self._error_for(reply, refusal, "refused")
        failure = reply.first_that_holds(rule for rule in self.entry.failed if not rule.if_empty)
        if failure and not reply.first_that_holds(self.entry.pending):
            return self._error_for(reply, failure, "job_failed")
        return None

    def why_empty(self, reply: Reading) -> MediaError:
        if refusal := reply.first_that_holds(self.entry.refused):  # now those with `ifEmpty` count too
            return self._error_for(reply, refusal, "refused")
        if failure := reply.first_that_holds(self.entry.failed):
            return self._error_for(reply, failure, "no_result")
        empty = MediaError("no_result", f"{self.entry.verb}: the reply holds no {self.entry.kind}")
        return self._explained(empty, reply)

    def _explained(self, error: MediaError, reply: Reading) -> MediaError:
        if reasons := reply.reasons():
            error.message += f": {self.quote(': '.join(reasons))}"
        return error

    def _reason(self, reply: Reading, rule: Condition) -> str:
        words = dict.fromkeys([*reply.texts(rule.path), *(reply.texts(rule.reason) or reply.reasons())])
        return self.quote(": ".join(words)) or f"see {' or '.join(rule.path)} in the reply"

    def _error_for(self, reply: Reading, rule: Condition, code: Code) -> MediaError:
        subject, reason = _subject(self.entry.verb, reply.job_id), self._reason(reply, rule)
        return MediaError(code, f"{subject} {'refused' if code == 'refused' else 'failed'}: {reason}")
