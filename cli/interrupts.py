"""Runs a command's coroutine so that Ctrl-C, or a CI's signal, unwinds it cleanly."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any

from mediaconform.fake_server.loops import new_event_loop

INTERRUPTED = 130


def run_until_interrupted(work: Coroutine[Any, Any, object]) -> bool:
    """True if a signal cut the work short."""

    async def main() -> bool:
        task = asyncio.ensure_future(work)

        def cancel_once() -> None:
            if not task.cancelling():  # a second Ctrl-C must not interrupt the clean-up
                task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, cancel_once)
        try:
            await task
        except asyncio.CancelledError:
            return True
        return False

    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(main())
