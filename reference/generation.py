"""One call of a verb: the core's `run_job`, with the parts of every layer. `_produce` tells it from end to end."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from .core.call import Job, Start, run_job
from .core.errors import Handle, MediaError, NotJsonError
from .core.form import CoreForm, given_arguments
from .core.host import Host
from .core.results import MediaFile, Result
from .core.values import JsonObject
from .download.guard import AddressGuard
from .download.saver import MAX_DOWNLOAD_BYTES, Saver, note_way_back
from .download.writer import try_folder
from .recovery.faults import MAX_TRIES_OF_A_FILE, pause_after
from .recovery.handles import handle_of, job_of
from .safety.arguments import check_arguments, check_json, is_object
from .safety.call import Safety
from .safety.options import Options, checked_options
from .safety.way_back import paid_note
from .style import Style
from .wire.entry import WireEntry
from .wire.form import WireForm
from .wire.start import no_such_variant, refuse_host_only


class Generation:
    def __init__(self, host: Host, style: Style, verb: str, options: Options) -> None:
        self._options = options = checked_options(verb, options)
        self._entry = entry = style.entries[verb]
        max_bytes = options.get("max_response_bytes")
        timing = replace(entry.timing, timeout_ms=int(options.get("timeout_ms", entry.timing.timeout_ms)))
        self.safety = safety = Safety(host, verb, style.api, style.auth, timing, max_bytes)
        self.call = call = safety.call
        call.retry = self._pause_after
        self._met_passing_fault = False
        call.on_start = self._announce
        guard = AddressGuard(verb, [style.api.base_url, *options.get("allow_private_origins", ())])
        self._saver = None
        if "output_dir" in options and entry.kind != "text":
            cap = options.get("max_download_bytes", MAX_DOWNLOAD_BYTES)
            self._saver = Saver(safety, guard, Path(options["output_dir"]), cap)
        self._form: CoreForm | WireForm
        if isinstance(entry, WireEntry):
            self._form = WireForm(safety, entry, guard, self._saver)
        else:
            self._form = CoreForm(call, entry)

    def generate(self, args: Mapping[str, Any]) -> Awaitable[Result]:
        return self.safety.run(partial(self._produce, partial(self._prepare, args)))

    async def generate_for_model(self, args: Mapping[str, Any]) -> Result:
        if isinstance(self._entry, WireEntry) and is_object(args):
            refuse_host_only(self._entry, args)
        try:
            return await self.generate(args)
        except MediaError as error:
            if self._leaves_paid_work(error):
                error.add_note(paid_note(error.details))
            raise

    def _leaves_paid_work(self, error: MediaError) -> bool:
        if "unsaved" in error.details:
            return True
        if isinstance(self._entry, WireEntry):
            return error.may_be_charged and error.code not in ("job_failed", "refused")
        return self._met_passing_fault and error.code != "job_failed"  # `core` pins what else a model is told

    def resume(self, handle: Handle) -> Awaitable[Result]:
        job = self._take_up(handle)
        return self.safety.run(partial(self._produce, lambda: job))

    def cancel_job(self, handle: Handle) -> Awaitable[JsonObject]:
        return self.safety.run(partial(self._cancel, self._take_up(handle)))

    async def _produce(self, prepare: Callable[[], Start | Job]) -> Result:
        start = prepare()
        self.safety.check_credentials()
        if self._saver:
            try_folder(self._saver.folder)
        job = await run_job(self.call, self._form, start)
        result = await self.safety.process(self._form.result_of, job)
        if self._saver:
            self.call.retry = partial(pause_after, self.call, max_tries=MAX_TRIES_OF_A_FILE)
            result["files"] = await self._saver.save_all(result["files"], partial(self._fresh_files, job))
        if isinstance(self._form, WireForm) and (failure := self._form.replies.partial_failure(job)):
            note_way_back(result["files"], self.safety)
            raise failure
        return await self.safety.process(self.safety.redactor.result, result)

    def _prepare(self, args: Mapping[str, Any]) -> Start:
        verb, provider_options = self._entry.verb, self._options.get("provider_options", {})
        if not is_object(args):
            raise MediaError("invalid_argument", f"{verb}: the arguments must be an object")
        given = given_arguments(verb, args, self._entry.accepted)
        check_json(verb, provider_options)
        if isinstance(self._form, WireForm):
            return self._form.prepare(given, self._options)
        check_arguments(verb, given, self._entry.accepted)
        check_json(verb, self._form.entry.defaults)
        if variant := self._options.get("variant"):
            raise no_such_variant(verb, variant)
        return self._form.prepare(given, provider_options)

    async def _fresh_files(self, job: Job) -> list[MediaFile]:
        """Ask again for the final reply, whose URLs have expired."""
        with suppress(MediaError):
            if isinstance(self._entry, WireEntry) and self._entry.result:
                job = await self._form.collect(job)
            elif job.id:
                job = await self._form.poll(job)
            else:
                return []
            if job.done:
                return (await self.safety.process(self._form.result_of, job))["files"]
        return []

    async def _cancel(self, job: Job) -> JsonObject:
        self.safety.check_credentials()
        if self._entry.cancel is None:
            raise MediaError("invalid_argument", f"{self._entry.verb}: this style has no cancel step")
        async with self.call.deadline(self.call.timing.timeout_ms):
            job = await self._form.poll(job)
            if job.is_running:
                with suppress(NotJsonError):
                    await self._send_cancel(job)
        return {"cancelled": job.is_running, "status": self.safety.redactor.text(job.status)}

    async def _send_cancel(self, job: Job) -> None:
        form, client = self._form, self.call.client
        if isinstance(form, WireForm):
            await form.cancel(job)
        elif form.entry.cancel:
            await client.send(form.request(form.entry.cancel, job), client.read_json)

    def _pause_after(self, error: MediaError, faults: int) -> float | None:
        pause_ms = pause_after(self.call, error, faults)
        self._met_passing_fault |= pause_ms is not None
        return pause_ms

    def _announce(self, job: Job) -> None:
        if job.id:
            self.call.host.on_event({"name": "job.started", "handle": self._keep_handle(job)})

    def _take_up(self, handle: Handle) -> Job:
        known_captures = self._entry.captured_names if isinstance(self._entry, WireEntry) else ()
        job = self.call.job = job_of(handle, known_captures)
        self.safety.may_be_charged = True
        self._keep_handle(job)
        return job

    def _keep_handle(self, job: Job) -> Handle:
        handle = handle_of(job, self._entry.verb, self.call.client.api.base_url, self.safety.redactor)
        self.safety.way_back["handle"] = handle
        return handle
