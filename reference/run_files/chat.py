"""One turn of the model, over a chat completions endpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..core import paths
from ..core.errors import MediaError
from ..core.host import Host
from ..core.values import JsonObject
from ..safety.arguments import check_json
from ..safety.call import SafeCall
from ..safety.credentials import is_http_url


@dataclass(frozen=True)
class Chat:
    base_url: str
    model: str
    key_env: str | None = None  # the variable that holds the key


@dataclass(frozen=True)
class AskedCall:
    id: str
    wire_name: str
    arguments: str


@dataclass(frozen=True)
class Turn:
    content: str | None
    calls: list[AskedCall]

    def as_message(self) -> JsonObject:
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.wire_name, "arguments": call.arguments},
            }
            for call in self.calls
        ]
        return {"role": "assistant", "content": self.content, "tool_calls": calls}


class ChatCall(SafeCall):
    """A sync call on a style of our own making, so it has the one request path, its caps and its redaction."""

    def __init__(
        self, host: Host, chat: Chat, messages: Sequence[JsonObject], tools: Sequence[JsonObject]
    ) -> None:
        body = {"model": chat.model, "messages": messages, **({"tools": tools} if tools else {})}
        entry = {"start": {"path": "/chat/completions"}, "args": {}, "defaults": body}
        auth = {"auth": {"env": [chat.key_env], "prefix": "Bearer "}} if chat.key_env else {}
        super().__init__(host, {"baseUrl": chat.base_url, "verbs": {"chat": entry}, **auth}, "chat", {}, {})

    def check_arguments(self) -> None:
        if not is_http_url(self.style["baseUrl"]):
            raise MediaError("invalid_argument", "chat: the base URL must be an http(s) URL")
        check_json(self.verb, self.entry["defaults"])

    async def turn(self) -> Turn:
        async def work() -> Turn:
            async with self.deadline():
                return self._turn_in(paths.read(await self.start(), "choices.0.message"))

        return await self.perform(work)

    def _turn_in(self, message: Any) -> Turn:
        if isinstance(message, dict):
            content, calls = message.get("content"), message.get("tool_calls")
            if isinstance(content, str | None) and isinstance(calls, list | None):
                return Turn(content and self.redactor.text(content), list(map(_asked_call, calls or ())))
        raise MediaError("provider_error", "chat: no message at choices.0.message")


def _asked_call(call: Any) -> AskedCall:
    match call:
        case {"id": str(id), "function": {"name": str(name), "arguments": str(arguments)}}:
            return AskedCall(id, name, arguments)
    raise MediaError("provider_error", "chat: a tool call is malformed")
