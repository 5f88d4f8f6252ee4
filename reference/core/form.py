"""The core form of an entry: from arguments to requests, and from replies to a job and its result."""

import json
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from . import paths, values
from .call import Call, Job, Start
from .errors import MediaError
from .http import Request, percent_encoded
from .results import Result, files_in, make_result
from .style import CoreEntry, CoreStep
from .values import JsonObject


def given_arguments(verb: str, args: Mapping[str, Any], accepted: Collection[str]) -> JsonObject:
    """The arguments that are not null, in the order of their names."""
    given = {name: args[name] for name in sorted(args) if args[name] is not None}
    for name in given:
        if name not in accepted:
            raise MediaError("invalid_argument", f'{verb}: argument "{name}" not supported by this style')
    return given


def job_id_in(verb: str, reply: Any, path: str) -> str:
    value = paths.read(reply, path)
    job_id = values.as_text(value)
    if not job_id or job_id in (".", "..") or isinstance(value, float):
        raise MediaError("provider_error", f"{verb}: no job id at {path}")
    return job_id


class CoreForm:
    def __init__(self, call: Call, entry: CoreEntry) -> None:
        self._call = call
        self._client = call.client
        self.entry = entry

    def prepare(self, args: JsonObject, provider_options: JsonObject) -> Start:
        entry, body = self.entry, self.entry.defaults
        for name, value in args.items():
            body = paths.write(body, entry.argument_paths[name], value)
        body = {**body, **provider_options}
        url = self._client.api.url(entry.start.path)
        return partial(self._start, Request(entry.start.method, url, json.dumps(body).encode()))

    async def _start(self, request: Request) -> Job:
        reply = await self._call.pay(request, self._client.read_json)
        if not self.entry.is_async:
            return Job(None, "completed", reply, done=True)
        return Job(job_id_in(self.entry.verb, reply, self.entry.id_path))

    async def poll(self, job: Job) -> Job:
        entry = self.entry
        reply = await self._call.ask(self.request(entry.poll, job), self._client.read_json)
        status = values.as_text(paths.read(reply, entry.status_path)) or ""
        if status in entry.done:
            return Job(job.id, status, reply, done=True)
        if status in entry.failed:
            reason = self._client.message_at(reply, entry.error_path)
            message = f"job {job.id} {status}: {reason}" if reason else f"job {job.id} {status}"
            return Job(job.id, status, reply, failure=MediaError("job_failed", message))
        return Job(job.id, status, reply)

    async def collect(self, job: Job) -> Job:
        return job

    def request(self, step: CoreStep, job: Job) -> Request:
        path = step.path.replace("{id}", percent_encoded(str(job.id)))
        return Request(step.method, self._client.api.url(path))

    def result_of(self, job: Job) -> Result:
        entry = self.entry
        value = paths.read(job.reply, entry.result_path)
        text = values.as_text(value) if entry.kind == "text" else None
        files = [] if entry.kind == "text" else list(files_in(value, entry.kind))
        if text is None and not files:
            raise MediaError("no_result", f"{entry.verb}: no result at {entry.result_path}")
        return make_result(job.id, job.status, files, text)
