"""Speaks the adapter protocol on standard input and output."""

import asyncio
import json
import sys
import traceback
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from mediaconform.specs.capabilities import PROTOCOL_VERSION, VERSION, with_needs

from ..core.errors import MediaError
from ..core.host import Clock, Host, Progress
from ..core.values import JsonObject
from .clock import HarnessClock

Engine = TypeVar("Engine")
_MAX_LINE = 256 * 2**20


@dataclass
class Adapter(Generic[Engine]):
    """`make_engine` and `perform` are each given the `run` message."""

    name: str
    capabilities: Sequence[str]
    make_engine: Callable[[JsonObject, Host], Engine]
    perform: Callable[[JsonObject, Host, Callable[[], Engine]], Awaitable[object]]

    def __post_init__(self) -> None:
        self._run: JsonObject = {}
        self._task: asyncio.Task[None] | None = None
        self._progress: list[Progress] = []
        self._env: dict[str, str] = {}
        self._kept: tuple[str, Engine] | None = None
        self._clock = HarnessClock(self._send_for_call)

    async def serve(self) -> None:
        reader = asyncio.StreamReader(_MAX_LINE)
        await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), sys.stdin
        )
        async for line in reader:
            await self._receive(json.loads(line))

    async def _receive(self, message: JsonObject) -> None:
        if message["type"] == "hello":
            self._greet(real_time=message.get("realTime", "--real-time" in sys.argv))
        elif message["type"] == "run":
            self._run, self._progress = message, []
            self._clock.rewind()
            self._env.clear()
            self._env.update(message.get("env", {}))
            self._task = asyncio.create_task(self._answer())
        elif self._task and not self._task.done() and message["id"] == self._run["id"]:
            if message["type"] == "time":
                await self._clock.move_to(message["nowMs"])
            elif message["type"] == "cancel":
                self._task.cancel()

    def _greet(self, *, real_time: bool) -> None:
        clock = Clock() if real_time else self._clock
        self._host = Host(clock=clock, env=self._env, on_progress=self._on_progress, on_event=self._on_event)
        declared = [each for each in self.capabilities if not (real_time and "clock" in with_needs([each]))]
        identity = {"name": self.name, "version": VERSION, "capabilities": declared}
        _send({"type": "hello", "protocol": PROTOCOL_VERSION, **identity})

    async def _answer(self) -> None:
        answer: JsonObject
        try:
            answer = {"result": await self.perform(self._run, self._host, self._engine)}
        except MediaError as error:
            answer = {"error": error.to_json()}
        except asyncio.CancelledError:
            answer = {"error": {"code": "cancelled", "message": "the call was cancelled"}}
        except Exception as error:
            traceback.print_exc()
            answer = {"error": {"code": "internal", "message": repr(error)}}
        self._send_for_call({"type": "result", **answer, "progress": self._progress})

    def _engine(self) -> Engine:
        # As text, since Python takes true for 1.
        key = json.dumps([self._run["styles"], self._run.get("routes")])
        if self._kept is None or self._kept[0] != key:
            self._kept = key, self.make_engine(self._run, self._host)
        return self._kept[1]

    def _on_progress(self, progress: Progress) -> None:
        self._progress.append(progress)
        if self._task and len(self._progress) == self._run.get("options", {}).get("cancelAfterProgress"):
            self._task.cancel()

    def _on_event(self, event: JsonObject) -> None:
        self._send_for_call({"type": "event", "event": event})

    def _send_for_call(self, message: JsonObject) -> None:
        _send({**message, "id": self._run["id"]})


def _send(message: JsonObject) -> None:
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()
