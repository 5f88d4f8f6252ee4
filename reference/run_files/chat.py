"""One turn of the model, over a chat completions endpoint."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..core import paths
from ..core.errors import MediaError
from ..core.host import Host
from ..core.http import Request, is_http_url
from ..core.style import Api, Timing
from ..core.values import JsonObject
from ..safety.arguments import check_json
from ..safety.call import Safety
from ..safety.credentials import Auth
from ..safety.redaction import Redactor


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


async def ask_model(
    host: Host, chat: Chat, messages: Sequence[JsonObject], tools: Sequence[JsonObject]
) -> Turn:
    if not is_http_url(chat.base_url):
        raise MediaError("invalid_argument", "chat: the base URL must be an http(s) URL")
    api = Api(chat.base_url, headers={})
    auth = Auth((chat.key_env,), prefix="Bearer ") if chat.key_env else Auth()
    safety = Safety(host, "chat", api, auth, Timing())
    call = safety.call
    body = {"model": chat.model, "messages": messages, **({"tools": tools} if tools else {})}

    async def ask() -> Turn:
        check_json("chat", body)
        safety.check_credentials()
        request = Request("POST", api.url("/chat/completions"), json.dumps(body).encode())
        async with call.deadline(call.timing.timeout_ms):
            reply = await call.pay(request, call.client.read_json)
        return _turn_in(paths.read(reply, "choices.0.message"), safety.redactor)

    return await safety.run(ask)


def _turn_in(message: Any, redactor: Redactor) -> Turn:
    if isinstance(message, dict):
        content, calls = message.get("content"), message.get("tool_calls")
        if isinstance(content, str | None) and isinstance(calls, list | None):
            return Turn(content and redactor.text(content), list(map(_asked_call, calls or ())))
    raise MediaError("provider_error", "chat: no message at choices.0.message")


def _asked_call(call: Any) -> AskedCall:
    match call:
        case {"id": str(id), "function": {"name": str(name), "arguments": str(arguments)}}:
            return AskedCall(id, name, arguments)
    raise MediaError("provider_error", "chat: a tool call is malformed")
