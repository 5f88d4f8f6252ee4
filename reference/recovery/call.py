"""A call whose job outlives a bad poll, and can be taken up again from its handle."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import httpx

from ..core.errors import MediaError, NotJsonError
from ..core.values import JsonObject
from ..safety.call import SafeCall
from . import faults

T = TypeVar("T")
HANDLE_VERSION = 1


def origin_text(url: str) -> str:
    parsed = httpx.URL(url)
    return f"{parsed.scheme}://{parsed.netloc.decode()}"


class RecoveringCall(SafeCall):
    resumed = False

    async def poll(self) -> Any:
        return await self.persistently(super().poll)

    async def persistently(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Try again after passing faults. Only for requests that cost nothing."""
        for _ in range(faults.MAX_IN_A_ROW - 1):
            try:
                return await attempt()
            except MediaError as error:
                if not faults.is_passing(error):
                    raise
                asked_ms = faults.retry_after_ms(error, self.host.clock.unix_time())
            await self.wait(max(self.interval_ms, asked_ms))
        return await attempt()

    # Handles

    def handle(self) -> JsonObject:
        origin = origin_text(self.style["baseUrl"])
        return {"handleVersion": HANDLE_VERSION, "verb": self.verb, "jobId": self.job_id, "origin": origin}

    def adopt_job(self, reply: Any) -> None:
        super().adopt_job(reply)
        self.host.on_event({"name": "job.started", "handle": self.handle()})

    def adopt_handle(self, handle: JsonObject) -> None:
        self.job_id = handle["jobId"]
        self.resumed = self.may_be_charged = True

    def outgoing_error(self, error: MediaError) -> MediaError:
        if self.job_id is not None:
            error.details["handle"] = self.handle()
        return super().outgoing_error(error)

    def check_arguments(self) -> None:
        if not self.resumed:
            super().check_arguments()

    async def last_reply(self) -> Any:
        return await (self.poll_until_done() if self.resumed else super().last_reply())

    # Cancelling at the provider

    async def cancel_job(self) -> JsonObject:
        if "cancel" not in self.entry:
            raise MediaError("invalid_argument", f"{self.verb}: this style has no cancel step")
        async with self.deadline():
            running = await self._is_running()
            if running:
                with suppress(NotJsonError):
                    await self.exchange(self.job_request(self.entry["cancel"], "POST"))
        return {"cancelled": running, "status": self.redactor.text(self.status)}

    async def _is_running(self) -> bool:
        reply = await self.poll()
        self.status = self.status_of(reply)
        with suppress(MediaError):  # a failed job has ended too
            return not self.is_done(reply)
        return False
