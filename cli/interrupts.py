"""Runs a command's coroutine so that Ctrl-C, or a CI's signal, unwinds it cleanly."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any

from mediaconform.fake_server.loops import new_event_loop

INTERRUPTED = 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_STUCK_SECONDS = 2


def run_until_interrupted(work: Coroutine[Any, Any, object]) -> bool:
    """True if a signal cut the work short."""

    async def main() -> bool:
        task, loop = asyncio.ensure_future(work), asyncio.get_running_loop()

        def cancel_once() -> None:
            signal.alarm(0)
            if not task.cancelling():  # a second Ctrl-C must not interrupt the clean-up
                task.cancel()

        def on_signal(*_: object) -> None:
            loop.call_soon_threadsafe(cancel_once)
            if not task.cancelling():
                signal.alarm(_STUCK_SECONDS)

        def on_stuck(*_: object) -> None:
            raise asyncio.CancelledError  # in the code that keeps the loop from turning

        handlers = {**dict.fromkeys(_SIGNALS, on_signal), signal.SIGALRM: on_stuck}
        before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            await task
        except asyncio.CancelledError:
            return True
        finally:
            signal.alarm(0)
            for number, handler in before.items():
                signal.signal(number, handler)
        return False

    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(main())
