"""From a job to its handle, and back."""

from collections.abc import Collection

from ..core.call import Job
from ..core.errors import Handle, MediaError
from ..core.http import origin_text
from ..safety.redaction import Redactor

HANDLE_VERSION = 1


def handle_of(job: Job, verb: str, base_url: str, redactor: Redactor) -> Handle:
    handle = Handle(handleVersion=HANDLE_VERSION, verb=verb, jobId=str(job.id), origin=origin_text(base_url))
    if job.captures:
        handle["captures"] = {name: redactor.text(text) for name, text in job.captures.items()}
    return handle


def job_of(handle: Handle, known_captures: Collection[str]) -> Job:
    captures = handle.get("captures", {})
    for name in captures:
        if name not in known_captures:
            raise MediaError("invalid_argument", f'handle: this style captures no "{name}"')
    return Job(handle["jobId"], captures=captures)
