"""A governed tool on the command line. Typing the command is the approval, and the store is in the output folder."""

import os
import uuid
from pathlib import Path

from mediaconform import styles as bundled
from mediaconform.conformance.errors import UsageError
from mediaconform.reference import Host, MediaError, create_media, load_style
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.governed import (
    ApprovalRequest,
    Caller,
    Conversation,
    Decision,
    Governor,
    Store,
    ToolCall,
)
from mediaconform.reference.governed.tools import REFERENCES, SCOPES

from . import arguments, choosing, output
from .attempt import Outcome
from .keys import keys_of
from .order import CommandLine

_CALLER = Caller(Conversation("local", "user", "call"), "call", [*SCOPES, "artifact.read"])
_NUMBERS = ("seed", "duration_seconds")


async def call_governed(command: CommandLine) -> Outcome:
    style, args = _style(command), _arguments(command)
    if missing := keys_of(style, os.environ).missing:
        raise MediaError(
            "missing_credential", f"{command.name}: there is no key. Set {' and '.join(missing)}"
        )
    with Store((command.out or Path()) / "mediaconform-store") as store:
        governor = Governor(create_media(style, Host(on_event=output.say_json)), store, _approve)
        answer = await governor.dispatch(_CALLER, ToolCall(command.name, args, str(uuid.uuid4())))
        artifact_id = answer.get("result", {}).get("artifact_id")
        if artifact := artifact_id and store.artifact(_CALLER.conversation, artifact_id):
            return Outcome(answer | {"path": str(store.path_of(artifact))})
    # Only a call that passed its checks is an invocation. The message says whether it may have been charged.
    error = MediaError(
        "provider_error" if "invocation_id" in answer else "invalid_argument", answer["message"]
    )
    return Outcome(answer, error)


async def _approve(request: ApprovalRequest) -> Decision:
    return "approved"


def _style(command: CommandLine) -> JsonObject:
    verb = command.name.partition(".")[0]
    able = [name for name in bundled.names() if verb in load_style(name).get("governed", ())]
    if command.style is None and len(able) != 1:
        raise UsageError(f"give --style with a style's file, or one of: {', '.join(able)}.")
    style = choosing.checked_style(able[0] if command.style is None else command.style)
    return style | {"baseUrl": choosing.adjusted(style, verb, command.base_url, None)["baseUrl"]}


def _arguments(command: CommandLine) -> JsonObject:
    args = arguments.gathered(
        arguments.pairs("--arg", command.args),
        lambda pair: arguments.json_value(f'"{pair.key}"', pair.text) if pair.key in _NUMBERS else pair.text,
        lambda key: key == REFERENCES,
    )
    return args | ({REFERENCES: [args[REFERENCES]]} if isinstance(args.get(REFERENCES), str) else {})
