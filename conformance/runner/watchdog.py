"""Ends a wait for an adapter, by limits that nothing it does can extend."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from .process import AdapterFault, AdapterProcess

# Time is counted in ticks, so that time in which this machine did not run us does not count.
_TICK_SECONDS = 0.1
_TICKS_A_LOOK = 10  # at the deadline, which takes a reading of the whole journal
_MAX_LOG_BYTES = 256 * 2**20


class Hung(AdapterFault):
    pass


class Unending(Exception):
    """The port would have gone on for ever. That is a failure of the port, not of its adapter."""


@dataclass
class Watchdog:
    """Use it with `with`. When a limit is reached, the process's `receive` raises."""

    process: AdapterProcess
    silence_seconds: float
    total_seconds: float
    grace_seconds: float = 0  # how long a call may go on while `is_past_deadline`
    is_past_deadline: Callable[[], bool] = lambda: False
    _ticks: int = field(default=0, init=False)
    _quiet_ticks: int = field(default=0, init=False)
    _late_ticks: int = field(default=0, init=False)

    def __enter__(self) -> Self:
        self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()

    def saw_activity(self) -> None:
        self._quiet_ticks = 0

    def _tick(self) -> None:
        self._ticks += 1
        self._quiet_ticks += 1
        if self._late_ticks or self._ticks % _TICKS_A_LOOK == 0 or self._is_silent:
            self._late_ticks = self._late_ticks + 1 if self.is_past_deadline() else 0
        if reason := self._reason_to_stop():
            self.process.interrupt(reason)
        else:
            self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    @property
    def _is_silent(self) -> bool:
        return self._quiet_ticks * _TICK_SECONDS >= self.silence_seconds

    def _reason_to_stop(self) -> Exception | None:
        is_silent = self._is_silent
        if is_silent and (line := self.process.unfinished_line):
            quoted = self.process.quoted(line)
            return Hung(f"was silent for {self.silence_seconds:g} s, after a line with no newline: {quoted}")
        if self._late_ticks and (is_silent or self._late_ticks * _TICK_SECONDS >= self.grace_seconds):
            return Unending("had not ended long after its deadline, and was stopped")
        if is_silent:
            return Hung(f"was silent for {self.silence_seconds:g} s")
        if self._ticks * _TICK_SECONDS >= self.total_seconds:
            return Hung(f"had not answered after {self.total_seconds:g} s")
        if self.process.unread_log_bytes > _MAX_LOG_BYTES:
            return AdapterFault(f"wrote over {_MAX_LOG_BYTES >> 20} MiB to stderr")
        return None
