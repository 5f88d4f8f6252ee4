"""One turn of the model, over a chat completions endpoint."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core import paths
from ..core.errors import MediaError
from ..core.host import Host
from ..core.http import Request
from ..core.style import Api
from ..core.values import JsonObject, canonical
from ..safety.arguments import check_json, is_object
from ..safety.credentials import BASE_URL, MIN_SECRET_LENGTH, Auth, is_base_url
from ..safety.options import check_option_values
from ..safety.reader import Service
from ..safety.redaction import Redactor
from ..session import Session

_OWN_FIELDS = ("model", "messages", "tools")
_REPLY_FORM: JsonObject = {"stream": [False], "n": [1]}
_NORMAL_FINISH = re.compile("|stop|stop_sequence|eos|eos_token|end_turn|tool_calls|tool_use|function_call")


@dataclass(frozen=True)
class Chat:
    base_url: str
    model: str
    key_env: str | None = None  # the variable that holds the key
    fields: JsonObject = field(default_factory=dict)  # more fields for each request

    def redactor_of_calls(self, host: Host) -> Redactor:
        """A short key, such as "x" for a local server, turns up by chance and would spoil the arguments."""
        key = host.env.get(self.key_env or "", "").strip()
        return Redactor([key] if len(key) >= MIN_SECRET_LENGTH else [])


class AskedCall(NamedTuple):
    id: str
    wire_name: str
    arguments: str


class Turn(NamedTuple):
    status: str  # the run's, if it ends here
    text: str
    calls: list[AskedCall]
    message: JsonObject  # as it came: a provider may need its own fields back, such as a signature


async def ask_model(
    host: Host, chat: Chat, messages: Sequence[JsonObject], tools: Sequence[JsonObject]
) -> Turn:
    if not is_base_url(chat.base_url):
        raise MediaError("invalid_argument", f"chat: the base URL must be {BASE_URL}")
    if not is_object(chat.fields) or chat.fields.keys() & _OWN_FIELDS:
        raise MediaError("invalid_argument", f"chat: fields must be an object without {_OWN_FIELDS}")
    api = Api(chat.base_url, headers={})
    auth = Auth((chat.key_env,), prefix="Bearer ") if chat.key_env else Auth()
    session = Session(host, Service("chat", api, auth), {})
    call = session.call
    body = {"model": chat.model, "messages": messages, **({"tools": tools} if tools else {}), **chat.fields}

    async def ask() -> Turn:
        check_json("chat", body)
        check_option_values("chat", chat.fields, _REPLY_FORM)
        session.check_credentials()
        request = Request("POST", api.url("/chat/completions"), json.dumps(body).encode())
        async with call.deadline(call.timing.timeout_ms):
            reply = await call.pay(request, call.client.read_json)
        if (error := paths.read(reply, "error")) not in (None, paths.ABSENT) and not reply.get("choices"):
            raise MediaError("provider_error", f"chat: {session.redactor.quote(canonical(error))}")
        return _turn_in(paths.read(reply, "choices.0"), session.redactor)

    return await session.run(ask)


def _turn_in(choice: Any, redactor: Redactor) -> Turn:
    message, finish = paths.read(choice, "message"), _text_at(choice, "finish_reason").lower()
    refusal = _text_at(message, "refusal") or _text_of_parts(message, "refusal")
    text = redactor.text(_text_at(message, "content") or _text_of_parts(message, "text") or refusal)
    if refusal or finish.startswith(("content_filter", "refusal", "safety")):
        return Turn("refused", text, [], {})
    if not _NORMAL_FINISH.fullmatch(finish):  # its last call may be cut too, so none is paid for
        return Turn("incomplete", text, [], {})
    if isinstance(message, dict):
        content, calls = message.get("content"), message.get("tool_calls")
        if isinstance(content, str | list | None) and isinstance(calls, list | None):
            asked = [_asked_call(call) for call in calls or ()]
            return Turn("max_steps" if asked else "completed", text, asked, message)
    raise MediaError("provider_error", "chat: no message at choices.0.message")


def _text_at(value: Any, key: str) -> str:
    found = paths.child(value, key)
    return found if isinstance(found, str) else ""


def _text_of_parts(message: Any, key: str) -> str:
    parts = paths.child(message, "content")
    return "".join(_text_at(part, key) for part in parts) if isinstance(parts, list) else ""


def _asked_call(call: Any) -> AskedCall:
    match call:
        case {"id": str(id), "function": {"name": str(name), "arguments": str(arguments)}}:
            return AskedCall(id, name, arguments)
        case {"id": str(id), "function": {"name": str(name), "arguments": dict(parsed)}}:
            return AskedCall(id, name, json.dumps(parsed, ensure_ascii=False))
    raise MediaError("provider_error", "chat: a tool call is malformed")
