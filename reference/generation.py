"""One call of a verb, with every layer. `_produce` tells it from end to end."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import pybase64

from .core.call import Job, Start, run_job
from .core.errors import Handle, MediaError, NotJsonError
from .core.form import given_arguments
from .core.host import Host
from .core.results import MediaFile, Result
from .core.values import JsonObject
from .download.saver import Saver, note_way_back
from .download.writer import try_folder
from .forms import Route
from .recovery.handles import job_of
from .safety.arguments import argument_error, check_json, is_object
from .safety.bill import paid_note
from .safety.options import Options, checked_options
from .session import Session
from .wire.replies import partial_failure


class Generation:
    def __init__(self, host: Host, route: Route, options: Options) -> None:
        self._entry = entry = route.entry
        self.session = session = Session(host, route.service, checked_options(entry.verb, options))
        self._saver = Saver(session) if "output_dir" in session.options and entry.kind != "text" else None
        self._form = route.make_form(session, self._saver)

    def generate(self, args: Mapping[str, Any]) -> Awaitable[Result]:
        return self.session.run(partial(self._produce, partial(self._prepare, args)))

    def resume(self, handle: Handle) -> Awaitable[Result]:
        job = self._take_up(handle)
        return self.session.run(partial(self._produce, lambda: job))

    def cancel_job(self, handle: Handle) -> Awaitable[JsonObject]:
        return self.session.run(partial(self._cancel, self._take_up(handle)))

    async def _produce(self, prepare: Callable[[], Start | Job]) -> Result:
        session = self.session
        start = prepare()
        session.check_credentials()
        if self._saver:
            try_folder(self._saver.folder)
        job = await run_job(session.call, self._form, start)
        result = await session.reader.offload(self._form.result_of, job)
        if self._saver:
            result["files"] = await self._saver.save_all(result["files"], partial(self._fresh_files, job))
        if failure := partial_failure(session.verb, job):
            await session.reader.offload(note_way_back, result["files"], session.bill.way_back)
            raise failure
        return await session.reader.offload(session.redactor.result, result)

    def _prepare(self, args: Mapping[str, Any]) -> Start:
        verb, provider_options = self._entry.verb, self.session.options.get("provider_options", {})
        if not is_object(args):
            raise MediaError("invalid_argument", f"{verb}: the arguments must be an object")
        given = given_arguments(verb, args, self._entry.accepted)
        check_json(verb, provider_options)
        if (variant := self.session.options.get("variant")) and variant not in self._form.variants:
            raise MediaError("invalid_argument", f'{verb}: this style has no variant "{variant}"')
        return self._form.prepare(given, provider_options)

    async def _fresh_files(self, job: Job) -> list[MediaFile]:
        """Ask again for the final reply, whose URLs have expired."""
        with suppress(MediaError):
            fresh = await self._form.collect(job)
            if fresh is job and job.id:  # there is no `result` step, so the last poll was the final reply
                fresh = await self._form.poll(job)
            if fresh is not job and fresh.done:
                return (await self.session.reader.offload(self._form.result_of, fresh))["files"]
        return []

    async def _cancel(self, job: Job) -> JsonObject:
        self.session.check_credentials()
        if self._entry.cancel is None:
            raise MediaError("invalid_argument", f"{self._entry.verb}: this style has no cancel step")
        async with self.session.call.deadline(self.session.call.timing.timeout_ms):
            job = await self._form.poll(job)
            if job.is_running:
                with suppress(NotJsonError):
                    await self._form.cancel(job)
        return {"cancelled": job.is_running, "status": self.session.redactor.text(job.status)}

    def _take_up(self, handle: Handle) -> Job:
        job = self.session.call.job = job_of(handle, self._form.captured_names)
        self.session.keep_handle(job)
        return job

    # The tool face

    async def generate_for_model(self, args: Mapping[str, Any]) -> Result:
        for name in self._form.host_only if is_object(args) else ():
            if args.get(name) is not None:
                raise argument_error(self._entry.verb, name, "is for the host to give")
        try:
            return await self.generate(args)
        except MediaError as error:
            if "unsaved" in error.details or self._form.leaves_paid_work(error):
                error.add_note(paid_note(error.details) + self._show_replies(error))
            raise

    def _show_replies(self, error: MediaError) -> str:
        """A tool's answer has no `replies`. So it quotes the last good one, and attaches it if that is too little."""
        replies = error.details.get("replies", ())
        headers = [header for each in replies for header in each["headers"].items()]
        shown = "".join(f" It pointed to: {url}" for name, url in headers if name.endswith("location"))
        good = [each for each in replies if each["status"] < 300]
        has_a_way_back = error.details.get("inline") or error.details.get("unsaved")
        is_unfinished = "handle" in error.details and not getattr(self.session.call.job, "done", False)
        if not good or has_a_way_back or is_unfinished:
            return shown
        text, label = good[-1].get("body", ""), good[-1]["headers"].get("content-type", "")
        quoted = "" if error.details.get("files") else self.session.redactor.quote(text)  # it has their bytes
        if "data" in good[-1] or quoted != text:
            data = good[-1].get("data") or pybase64.b64encode_as_string(text.encode())
            error.details["inline"] = [{"type": "file", "mimeType": label, "data": data}]
        return f"{shown} The reply was: {quoted}" if quoted else shown
