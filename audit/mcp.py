"""Calls one tool of an MCP server, on its standard input and output."""

import base64
import io
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from mediaconform.conformance.runner.supervisor import ending_of
from mediaconform.specs.capabilities import VERSION

from .callers import LOG, Caller, Ending
from .stage import Stage

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "mediaconform", "version": VERSION},
}
_MESSAGES = "the server's messages"
_NO_SUCH_METHOD = {"code": -32601, "message": "Method not found"}


class Tool(Caller):
    told = ("the tool's result",)
    lives_on = may_answer_with_a_job = True

    def __init__(self, stage: Stage, name: str, arguments: Any) -> None:
        super().__init__(stage)
        self._call = {"name": name, "arguments": arguments}
        self._read_bytes = 0
        self._partial = b""
        self._answer: dict[str, Any] | None = None

    async def begin(self, seconds: float) -> None:
        theirs, ours = os.pipe()
        self._input = self.stage.enter_context(os.fdopen(ours, "wb", buffering=0))
        os.set_blocking(ours, False)
        with os.fdopen(theirs, "rb"):
            self.program = await self.stage.start(self.stage.launch.argv, _MESSAGES, LOG, theirs)
        self.stage.stream(self.told[0])
        self._send({"id": "hello", "method": "initialize", "params": _HELLO})

    def ending(self) -> Ending | None:
        status = self.program.status  # first, so that its last words are read
        for message in self._new_messages():
            self._handle(message)
        if self._answer is None:
            return None if status is None else Ending(False, f"{ending_of(status)}, with no answer")
        result = self._answer.get("result")
        is_good = isinstance(result, dict) and not result.get("isError")
        return Ending(is_good, "answered with a result" if is_good else "answered with an error")

    def attachments(self) -> Iterator[tuple[str, IO[bytes]]]:
        result = (self._answer or {}).get("result")
        content = result.get("content") if isinstance(result, dict) else None
        for number, part in enumerate(content if isinstance(content, list) else ()):
            with suppress(ValueError, TypeError, LookupError, AttributeError):
                text = part.get("data") or part["resource"]["blob"]
                yield f"content[{number}]", io.BytesIO(base64.b64decode(text))

    def _handle(self, message: dict[str, Any]) -> None:
        match message:
            case {"id": id, "method": method}:
                self._send({"id": id, **({"result": {}} if method == "ping" else {"error": _NO_SUCH_METHOD})})
            case {"id": "hello", "result": _}:
                self._send({"method": "notifications/initialized"})
                self._send({"id": "call", "method": "tools/call", "params": self._call})
            case {"id": "hello" | "call"} if self._answer is None:
                self._answer = message
                said = json.dumps(message.get("result", message.get("error")), ensure_ascii=False)
                os.write(self.stage.stream(self.told[0]).fileno(), said.encode(errors="replace"))

    def _new_messages(self) -> Iterator[dict[str, Any]]:
        """A line that is no message is a stray print, which hosts pass over too."""
        descriptor = self.stage.stream(_MESSAGES).fileno()
        data = os.pread(descriptor, os.fstat(descriptor).st_size - self._read_bytes, self._read_bytes)
        self._read_bytes += len(data)
        *lines, self._partial = (self._partial + data).split(b"\n")
        for line in lines:
            with suppress(ValueError, RecursionError):
                if isinstance(message := json.loads(line), dict):
                    yield message

    def _send(self, message: dict[str, Any]) -> None:
        with suppress(BrokenPipeError):
            self._input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
