"""The wire form of an entry: it sends the steps of one call, in the order of the methods here.

Invariant: all that can be refused without the network is refused in `prepare`. The first request may be an
input's fetch or upload. Neither is a start, so neither may be charged.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import httpx

from ..core.call import Job, Start
from ..core.errors import MediaError, NotJsonError
from ..core.http import Request
from ..core.results import KINDS, MediaFile, Result, make_result
from ..core.values import JsonObject, read_number
from ..download import inline
from ..download.guard import AddressGuard
from ..download.labels import CutShortError
from ..download.saver import Saver
from ..recovery.faults import once_it_is_there
from ..safety import caps
from ..safety.arguments import check_arguments
from ..safety.call import Safety
from ..safety.options import Options
from . import outputs
from .entry import WireEntry
from .inputs import FileParameter, with_files_as_strings
from .replies import Replies
from .selectors import Reading
from .start import StartPlan
from .steps import Step, request_of
from .templates import File, Files, Scope

# A server in Python writes NaN unasked, and others paste base64 into a string with its line breaks.
_LENIENT = json.JSONDecoder(parse_float=read_number, parse_constant=lambda _: None, strict=False)


class WireForm:
    def __init__(self, safety: Safety, entry: WireEntry, guard: AddressGuard, saver: Saver | None = None):
        self._call = safety.call
        self._client = safety.call.client
        self._safety = safety
        self._entry = entry
        self._guard = guard
        self._saver = saver  # without one, inline media comes back as `data`
        self.replies = Replies(entry, self._client)
        parse = partial(caps.parse, entry.verb, decode=_LENIENT.decode)
        self._client.reader = replace(self._client.reader, parse=partial(safety.process, parse))

    def prepare(self, args: JsonObject, options: Options) -> Start:
        entry = self._entry
        may_be_required = [name for name, rules in entry.params.items() if rules.required is not False]
        check_arguments(entry.verb, with_files_as_strings(entry, args), may_be_required)
        plan = StartPlan(entry, args, options)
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
        reply = await self._call.pay(request, self._read_reply)
        return await self._safety.process(self.replies.after_start, plan.step, reply)

    async def _upload(self, file: File | str) -> str:
        if isinstance(file, str):  # a URL that is passed on
            return file
        named: dict[str, Any] = {"file": file}
        for step in self._entry.upload:
            request = self._request(step, named)
            if step.capture:
                reply = await self._client.send(request, self.replies.read_json)
                named |= Reading(reply).captures(step.capture)
            else:
                with suppress(NotJsonError):
                    await self._client.send(request, self.replies.read_json)
        if "ref" not in named:
            raise MediaError("provider_error", f'{self._entry.verb}: the upload gave no "ref" for the file')
        return str(named["ref"])

    async def poll(self, job: Job) -> Job:
        request = self._request(self._entry.poll, _names_of(job))
        # A job that is not queued may have ended between the two requests, so it is polled once more.
        for is_first_poll in (True, False):
            reply = await once_it_is_there(self._call, request, self._read_poll)
            job = await self._safety.process(self.replies.after_poll, job, reply)
            if not job.is_running or (is_first_poll and await self._may_be_queued(job)):
                return job
        raise MediaError("job_failed", f"job {job.id} is lost: it is neither queued nor finished")

    async def _may_be_queued(self, job: Job) -> bool:
        if self._entry.queue is None:
            return True
        request = self._request(self._entry.queue, _names_of(job))
        listing = await self._call.ask(request, self.replies.read_json)
        return job.id in Reading(listing, job.id).texts(self._entry.queued_ids)

    async def collect(self, job: Job) -> Job:
        if self._entry.result is None:
            return job
        request = self._request(self._entry.result, _names_of(job))
        if self._entry.output.is_body:
            return replace(job, reply=await once_it_is_there(self._call, request, self._read_file))
        reply = await once_it_is_there(self._call, request, self._read_reply)
        return await self._safety.process(self.replies.after_last_step, job, reply)

    def result_of(self, job: Job) -> Result:
        entry, reply = self._entry, Reading(job.reply, job.id)
        if entry.output.is_body:
            return make_result(job.id, job.status, [job.reply], None)
        if entry.kind == "text":
            if (text := outputs.text_in(entry, reply)) is not None:
                return make_result(job.id, job.status, [], text)
        elif files := outputs.files_in(entry, reply, self._client.api, _names_of(job)):
            if not self._saver:  # a bad item must not take the good ones with it
                files, errors = inline.decoded(entry.verb, files, self._safety.quote)
                if not files:
                    raise errors[0]
            return make_result(job.id, job.status, files, None)
        raise self.replies.partial_failure(job) or self.replies.why_empty(reply)

    async def cancel(self, job: Job) -> None:
        assert self._entry.cancel
        request = self._request(self._entry.cancel, _names_of(job))
        await self._client.send(request, self.replies.read_json)

    async def _read_poll(self, response: httpx.Response) -> Any:
        try:
            return await self._read_reply(response)
        except NotJsonError:
            if response.status_code in self._entry.empty_on:
                return None
            raise

    async def _read_reply(self, response: httpx.Response) -> Any:
        """The JSON of a start, a poll or `result`. Whole media in its place may be all that was paid for."""
        try:
            return await self.replies.read_json(response)
        except NotJsonError as not_json:
            media = response.extensions.get("media")
            if not media or response.status_code == 206 or self._entry.kind == "text":
                raise
            try:
                file = await self._as_inline(media, "")
            except CutShortError:
                raise not_json from None
            error = MediaError("provider_error", f"{not_json}, but a file of the type {file['mimeType']}")
            error.details["inline"] = [file]
            raise error from None

    async def _read_file(self, response: httpx.Response) -> MediaFile:
        """For a reply that is the file itself."""
        await self.replies.check_status(response)
        verb, file_type = self._entry.verb, KINDS[self._entry.kind][0]
        if response.status_code == 206:
            raise MediaError("invalid_media", f"{verb}: the reply is only a part of a file (HTTP 206)")
        label = response.headers.get("Content-Type", "")
        if self._saver:
            return await self._saver.receive({"type": file_type, "mimeType": label}, response)
        return await self._as_inline(await self._safety.read_body(response), label)

    async def _as_inline(self, content: bytearray, label: str) -> MediaFile:
        verb, file_type = self._entry.verb, KINDS[self._entry.kind][0]
        return await self._safety.process(
            inline.inline_file, verb, file_type, content, label, self._safety.quote
        )

    def _request(self, step: Step, named: JsonObject) -> Request:
        request = request_of(step, Scope(self._entry.verb, named, "provider_error"), self._client.api)
        return replace(request, before_hop=self._guard) if step.url else request


def _names_of(job: Job) -> JsonObject:
    return {**job.captures, "id": job.id}
