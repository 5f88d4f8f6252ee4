"""The wire form of an entry: it sends the steps of one call, in the order of the methods here.

Invariant: all that can be refused without the network is refused in `prepare`. The first request may be an
input's fetch or upload. Neither is a start, so neither may be charged.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import httpx

from ..binary import SNIFF_BYTES, sniff
from ..core.call import Job, Start
from ..core.errors import EnvelopeError, HttpStatusError, MediaError, NotJsonError
from ..core.http import Request
from ..core.results import KINDS, MediaFile, Result, make_result
from ..core.values import JsonObject, as_text
from ..download import inline
from ..download.labels import CutShortError, Label, NotMediaError
from ..download.saver import Saver
from ..recovery.faults import once_it_is_there
from ..safety.arguments import check_arguments
from ..safety.caps import LARGE
from ..session import Session
from . import outputs
from .entry import WireEntry
from .inputs import FileParameter, as_json
from .replies import Replies, partial_failure
from .selectors import Reading
from .start import StartPlan
from .steps import Step, request_of
from .templates import File, Files, Scope


class WireForm:
    def __init__(self, entry: WireEntry, session: Session, saver: Saver | None) -> None:
        self._entry = entry
        self._session = session
        self._call, self._client, self._reader = session.call, session.client, session.reader
        self._saver = saver  # without one, inline media comes back as `data`
        self.replies = Replies(entry, session.redactor.quote)
        self.host_only: Collection[str] = [name for name, rules in entry.params.items() if rules.host_only]
        self.captured_names: Collection[str] = entry.captured_names
        self.variants: Collection[str] = [variant.name for variant in entry.variants]

    def prepare(self, args: JsonObject, provider_options: JsonObject) -> Start:
        entry, options = self._entry, self._session.options
        may_be_required = [name for name, rules in entry.params.items() if rules.required is not False]
        checked = {name: as_json(value) if entry.params[name].file else value for name, value in args.items()}
        check_arguments(entry.verb, checked, may_be_required)
        plan = StartPlan(entry, args, provider_options, options.get("variant"))
        parameters = [FileParameter(entry, name, options) for name in args if entry.params[name].file]
        inputs = {parameter: parameter.take(args[parameter.name]) for parameter in parameters}
        # A trial with stand-ins for the files finds every fault that is not in their bytes.
        stand_ins = {parameter.name: parameter.stand_ins(files) for parameter, files in inputs.items()}
        plan.request(self._client.api, stand_ins)
        return partial(self._start, plan, inputs)

    async def _start(self, plan: StartPlan, inputs: Mapping[FileParameter, Files]) -> Job:
        files = {}
        for parameter, given in inputs.items():
            files[parameter.name] = await parameter.fetched(given, self._client)
        for name in files:
            if self._entry.params[name].file == "upload":
                files[name] = Files([await self._upload(file) for file in files[name]])
        request = plan.request(self._client.api, files)
        if self._entry.start_gives_the_file:
            return Job(None, "completed", await self._call.pay(request, self._read_file), done=True)
        reply = await self._call.pay(request, self._read_state)
        return await self._reader.offload(self.replies.after_start, plan.step, reply)

    async def _upload(self, file: File | str) -> str:
        if isinstance(file, str):  # a URL that is passed on
            return file
        named: dict[str, Any] = {"file": file}
        for step in self._entry.upload:
            try:
                reply = await self._client.send(self._request(step, named), self._read_json)
                named |= Reading(reply).captures(step.capture)
            except NotJsonError:
                if step.capture:
                    raise
        if "ref" not in named:
            raise MediaError("provider_error", f'{self._entry.verb}: the upload gave no "ref" for the file')
        return str(named["ref"])

    async def poll(self, job: Job) -> Job:
        request = self._request(self._entry.poll, _names_of(job))
        # Only with a `queue` step: a job that is not in it may have just ended, so it is polled once more.
        for is_first_poll in (True, False):
            reply = await once_it_is_there(self._call, request, self._read_poll)
            job = await self._reader.offload(self.replies.after_poll, job, reply)
            if not job.is_running or (is_first_poll and await self._may_be_queued(job)):
                return job
        raise MediaError("job_failed", f"job {job.id} is lost: it is neither queued nor finished")

    async def _may_be_queued(self, job: Job) -> bool:
        if self._entry.queue is None:
            return True
        listing = await self._call.ask(self._request(self._entry.queue, _names_of(job)), self._read_json)
        self._session.bill.receipts.pop()  # it tells of other people's jobs
        return job.id in Reading(listing, job.id).texts(self._entry.queued_ids)

    async def collect(self, job: Job) -> Job:
        if self._entry.result is None:
            return job
        request = self._request(self._entry.result, _names_of(job))
        if self._entry.output.is_body:
            return replace(job, reply=await once_it_is_there(self._call, request, self._read_file))
        reply = await once_it_is_there(self._call, request, self._read_result)
        return await self._reader.offload(self.replies.after_last_step, job, reply)

    def result_of(self, job: Job) -> Result:
        entry, reply = self._entry, Reading(job.reply, job.id)
        if entry.output.is_body:  # `_read_file` has made the file already
            return make_result(job.id, job.status, [job.reply], None)
        if entry.kind != "text":
            decodes = not self._saver  # a saver decodes each file in its turn, so that it holds only one
            files, unread = outputs.files_in(entry, reply, self._client.api, _names_of(job), decodes)
            if files:
                result = make_result(job.id, job.status, files, None)
                return result | {"unread": unread} if unread else result
        elif texts := [text for text in map(as_text, reply.all(entry.output.text)) if text is not None]:
            return make_result(job.id, job.status, [], texts[0])
        raise partial_failure(entry.verb, job) or self.replies.why_empty(reply)

    async def cancel(self, job: Job) -> None:
        assert self._entry.cancel
        await self._client.send(self._request(self._entry.cancel, _names_of(job)), self._read_json)

    def leaves_paid_work(self, error: MediaError) -> bool:
        return error.may_be_charged and error.code not in ("job_failed", "refused")

    def _request(self, step: Step, named: JsonObject) -> Request:
        request = request_of(step, Scope(self._entry.verb, named, "provider_error"), self._client.api)
        return replace(request, before_hop=self._session.guard) if step.url else request

    # The ways to read a reply

    async def _read_json(self, response: httpx.Response) -> Any:
        try:
            return await self._client.read_json(response)
        except NotJsonError as error:
            body = self._reader.latest.content
            if sniff(body[:SNIFF_BYTES]) and response.status_code != 206 and self._entry.kind != "text":
                with suppress(CutShortError):  # a gateway sent the file itself, so it is no use to ask again
                    ending = MediaError("provider_error", f"{error}, but a file")
                    ending.details["inline"] = [await self._as_inline(body, Label(""))]
                    raise ending from None
            if body.strip() and b"\0" not in body:
                error.message += f": {self._reader.quote(body[: 2 * LARGE].decode('utf-8-sig', 'replace'))}"
            raise

    async def _read_state(self, response: httpx.Response) -> Any:
        """For a start or a poll, where "not ready yet" is good news under any status."""
        try:
            return await self._read_json(response)
        except (HttpStatusError, EnvelopeError):
            reply = self._reader.latest_json()
            must_wait = self._call.job and "Retry-After" in response.headers  # `once_it_is_there` does that
            if must_wait or not Reading(reply).first_that_holds(self._entry.pending):
                raise
            return reply

    async def _read_poll(self, response: httpx.Response) -> Any:
        try:
            return await self._read_state(response)
        except NotJsonError:
            if response.status_code not in self._entry.empty_on:
                raise

    async def _read_result(self, response: httpx.Response) -> Any:
        reply = await self._read_json(response)
        if Reading(reply).first_that_holds(self._entry.pending):
            # `weigh` marks the error, so it is asked again.
            raise MediaError("provider_error", f"{self._entry.verb}: the result is not ready yet")
        return reply

    async def _read_file(self, response: httpx.Response) -> MediaFile:
        """For a reply that is the file itself."""
        if not response.is_success:
            raise await self._client.http_error(response)
        if response.status_code == 206:
            raise NotMediaError("came only in part (HTTP 206)")
        if self._saver:
            return await self._saver.receive(KINDS[self._entry.kind][0], response)
        return await self._as_inline(await self._reader.whole(response), Label.of(response))

    async def _as_inline(self, content: bytes | bytearray, label: Label) -> MediaFile:
        file = await self._reader.offload(inline.inline_file, KINDS[self._entry.kind][0], content, label)
        self._reader.latest.body = ""  # the file has it now
        return file


def _names_of(job: Job) -> JsonObject:
    return {**job.captures, "id": job.id}
