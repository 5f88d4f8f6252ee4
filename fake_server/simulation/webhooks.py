"""Ends each job that has a webhook, and tells its receiver. These waits are in real time."""

import asyncio
from collections.abc import Callable

from ..faults import Fault
from ..posting import Connector, post
from .jobs import SECONDS_UNPOLLED, Job
from .replies import Refusal
from .simulator import Simulator
from .visits import Visit
from .webhook_requests import Message, message_about

_SECONDS_BETWEEN_MESSAGES = 0.5
_SECONDS_BEFORE_EACH_TRY = (0, 0.25, 0.75, 1.5, 2.5)


class Webhooks:
    def __init__(self, simulator: Simulator, connect: Connector, notify: Callable[[str], None]) -> None:
        self.pending: set[asyncio.Task[None]] = set()
        self._simulator = simulator
        self._connect = connect
        self._notify = notify

    def follow(self, job: Job, start: Visit, fault: Fault | None) -> None:
        task = asyncio.create_task(self._follow(job, start, fault))
        self.pending.add(task)
        task.add_done_callback(self.pending.discard)

    def cancel(self) -> None:
        for task in self.pending:
            task.cancel()

    async def _follow(self, job: Job, start: Visit, fault: Fault | None) -> None:
        holdings, twist = self._simulator.holdings, fault and fault.name
        url = job.webhook_url or ""
        await asyncio.sleep(SECONDS_UNPOLLED)
        try:
            if twist == "forged":
                await self._deliver(message_about(job, start, holdings, forged=True), url, fault)
                await asyncio.sleep(_SECONDS_BETWEEN_MESSAGES)
            await job.end(holdings.clock)
            if twist == "never":
                return
            message = message_about(job, start, holdings)
        except Refusal:
            return  # the start had a value that JSON cannot repeat
        await self._deliver(message, url, None)
        if twist == "twice":
            await asyncio.sleep(_SECONDS_BETWEEN_MESSAGES)
            await self._deliver(message, url, fault)

    async def _deliver(self, message: Message, url: str, fault: Fault | None) -> None:
        for seconds in _SECONDS_BEFORE_EACH_TRY:
            await asyncio.sleep(seconds)
            exchange = (await self._try(message, url, fault)).exchange
            # A forger who was turned away does not come back.
            if (exchange.reply and exchange.reply.status // 100 == 2) or (
                message.is_forged and exchange.answered
            ):
                return

    async def _try(self, message: Message, url: str, fault: Fault | None) -> Visit:
        visit = message.new_try(url, self._simulator.clock, fault)
        self._simulator.record.add_outgoing(visit)
        self._notify("activity")
        await post(visit.exchange, self._connect, lambda: message.note_arrival(visit))
        return visit
