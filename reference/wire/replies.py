"""What a reply says about a job, by the conditions of a wire entry."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import httpx

from ..core.call import Job
from ..core.errors import Code, HttpStatusError, MediaError, NotJsonError
from ..core.form import job_id_in
from ..core.http import Client
from ..safety import caps
from .entry import FAULT, WireEntry
from .selectors import Condition, Reading
from .steps import Step

MAX_CAPTURE_LENGTH = 8192


@dataclass(frozen=True, repr=False)
class Replies:
    entry: WireEntry
    client: Client

    async def read_json(self, response: httpx.Response) -> Any:
        await self.check_status(response)
        try:
            return await self.client.read_json(response)
        except NotJsonError as error:
            text = getattr(error.__context__, "doc", "")  # what the JSON parser was given
            if text.strip() and "\0" not in text:
                error.message += f": {self.client.reader.quote(text)}"
            raise

    async def check_status(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        error = await self.client.http_error(response)
        may_be_refusal = response.is_client_error and error.status not in (408, 429)
        if may_be_refusal and Reading(self.json_of(error)).first_that_holds(self.entry.refused):
            error.code = "refused"
        raise error

    def json_of(self, error: HttpStatusError) -> Any:
        with suppress(ValueError, MediaError):
            return caps.parse(self.entry.verb, error.body[: caps.LARGE])
        return None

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
        return self.after_poll(job, reply)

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
        if failure := reply.first_that_holds(rule for rule in self.entry.failed if not rule.if_empty):
            return self._error_for(reply, failure, "job_failed")
        return None

    def why_empty(self, reply: Reading) -> MediaError:
        if refusal := reply.first_that_holds(self.entry.refused):
            return self._error_for(reply, refusal, "refused")
        if failure := reply.first_that_holds(self.entry.failed):
            return self._error_for(reply, failure, "no_result")
        empty = MediaError("no_result", f"{self.entry.verb}: the reply holds no {self.entry.kind}")
        return self._explained(empty, reply)

    def partial_failure(self, job: Job) -> MediaError | None:
        subject = f"job {job.id}" if job.id else f"{self.entry.verb}:"
        reason = job.captures.get(FAULT)
        return MediaError("job_failed", f"{subject} failed in part: {reason}") if reason else None

    def _explained(self, error: MediaError, reply: Reading) -> MediaError:
        if reasons := reply.reasons():
            error.message += f": {self.client.reader.quote(': '.join(reasons))}"
        return error

    def _reason(self, reply: Reading, rule: Condition) -> str:
        words = dict.fromkeys([*reply.texts(rule.path), *(reply.texts(rule.reason) or reply.reasons())])
        return self.client.reader.quote(": ".join(words)) or f"see {' or '.join(rule.path)} in the reply"

    def _error_for(self, reply: Reading, rule: Condition, code: Code) -> MediaError:
        reason = self._reason(reply, rule)
        subject = f"job {reply.job_id}" if reply.job_id else f"{self.entry.verb}:"
        return MediaError(code, f"{subject} {'refused' if code == 'refused' else 'failed'}: {reason}")
