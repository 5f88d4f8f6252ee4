"""`call`, from its options to its exit status."""

import asyncio
import json
import os
from collections.abc import Awaitable
from dataclasses import replace
from pathlib import Path

from mediaconform.conformance.errors import UsageError
from mediaconform.reference.core.errors import MediaError
from mediaconform.reference.core.host import Host, Progress
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.download.writer import try_folder
from mediaconform.specs.documents import DocumentError

from ..interrupts import INTERRUPTED, run_until_interrupted
from . import arguments, output
from .attempt import Outcome, attempt
from .choosing import GOVERNED_TOOLS, IMAGE_TOOL
from .keys import keys_of
from .order import CommandLine, Order, order_from
from .tape import Tape

_BAD_INPUT = (
    *("invalid_argument", "invalid_style", "missing_credential"),
    *("path_denied", "invalid_media", "save_failed"),
)

# The engine's messages name its options, which have other names here.
_FLAGS = {
    "allowPrivateOrigins": "--allow-private-origin URL",
    "maxDownloadBytes": "--max-download-bytes N",
    "maxResponseBytes": "--max-response-bytes N",
    "maxInputBytes": "--max-input-bytes N",
}


def run(command: CommandLine) -> int:
    try:
        if command.name in (IMAGE_TOOL, *GOVERNED_TOOLS):
            return _conclude(_finished(_layer_tool(command)), command.out or Path())
        order = order_from(command, os.environ)
        if command.record:
            _check_free(command.record)
    except (UsageError, DocumentError) as error:
        return refuse(str(error))
    except MediaError as error:
        return _conclude(Outcome.failure(error))
    return _call(order)


def refuse(message: str) -> int:
    return _conclude(Outcome.failure(MediaError("invalid_argument", message)))


def _call(order: Order) -> int:
    if order.command.style is None:
        output.say(f"Using the style {order.style_name}.")
    if "auth" not in order.style and (missing := keys_of(order.style, os.environ).missing):
        output.say(f"Warning: the style's headers use {' and '.join(missing)}, which is not set.")
    tape = Tape()

    def announce(event: JsonObject) -> None:
        if event["name"] == "job.started":  # at once, since a killed process says nothing more
            output.say(f"Job {event['handle']['jobId']} has started.")
            output.say_commands(order, event["handle"])

    with output.progress_line(f"{order.verb} on {order.style_name}") as show:

        def on_progress(progress: Progress) -> None:
            tape.end_round(progress["status"])
            show(progress)

        host = Host(on_progress=on_progress, on_event=announce)
        outcome = _finished(
            attempt(order, replace(host, transport=tape.transport) if order.command.record else host)
        )
    handle = outcome.error and outcome.error.details.get("handle")
    if handle:
        outcome = replace(outcome, shown={**outcome.shown, "resume": order.command_for("--resume", handle)})
    status = _conclude(outcome, Path(order.options.get("output_dir", ".")))
    if handle:
        output.say_commands(order, handle)
    recorded = not order.command.record or _record(order, tape, outcome, order.command.record)
    return status or int(not recorded)


def _finished(work: Awaitable[Outcome]) -> Outcome:
    outcomes = [Outcome.failure(MediaError("cancelled", "the call was interrupted"))]

    async def keep() -> None:
        outcomes.append(await work)

    run_until_interrupted(keep())
    return outcomes[-1]


def _conclude(outcome: Outcome, folder: Path | None = None) -> int:
    printed = output.print_result(outcome.shown, folder)
    error = outcome.error
    if error is None:
        return int(not printed)
    output.say(f"Error: {error.message}")
    if "url" in error.details:
        output.say(f"The request went to {error.details['url']}")
    if "inline" in error.details:
        output.say('What could not be saved is on standard output, as base64 under "inline".')
    if "replies" in error.details:
        output.say('What the provider sent is on standard output, under "replies".')
    for option, flag in _FLAGS.items():
        if option in error.message:
            output.say(f"Here, {option} is {flag}.")
    if error.may_be_charged and "handle" not in error.details:
        output.say("The provider may have charged for this call. Check there before you repeat it.")
    if error.code == "cancelled":
        return INTERRUPTED
    return 2 if error.code in _BAD_INPUT and not error.may_be_charged else 1


def _check_free(path: Path) -> None:
    if os.path.lexists(path):
        raise UsageError(f"--record {path}: it is there already. Choose another path, or remove it.")
    try_folder(path.parent)


def _record(order: Order, tape: Tape, outcome: Outcome, path: Path) -> bool:
    if not tape.takes:
        output.say(f"Nothing was sent, so {path} was not written.")
        return True
    try:
        from .recording import record

        text, caveat = asyncio.run(record(order, tape, outcome, os.environ))
        output.say(f"Recorded in {asyncio.run(output.write_new(path, text))}. {caveat}".strip())
    except Exception as error:  # the call's own outcome is out already, and must not end in a traceback
        output.say(f"Error: {path} was not written: {error}. The call's own outcome stands.")
        return False
    return True


async def _layer_tool(command: CommandLine) -> Outcome:
    """The tools that make their own call, and so have no job to resume and no recording."""
    allowed = ["args", "out", "base_url", *(["style"] if command.name in GOVERNED_TOOLS else [])]
    if any(value for name, value in vars(command).items() if name not in ("name", *allowed)):
        flags = ", ".join(f"--{name.removesuffix('s').replace('_', '-')}" for name in allowed)
        raise UsageError(f"{command.name} takes only these options: {flags}.")
    try:
        if command.name == IMAGE_TOOL:
            return await _image_tool(command)
        from .governed import call_governed

        return await call_governed(command)
    except asyncio.CancelledError:
        interrupted = MediaError("cancelled", "the call was interrupted")
        interrupted.may_be_charged = True  # the tool does not tell how far it came
        raise interrupted from None


async def _image_tool(command: CommandLine) -> Outcome:
    from ..image_tool import call_image_generate

    given = arguments.gathered(arguments.pairs("--arg", command.args), lambda pair: pair.text)
    raw = {key: value if isinstance(value, str) else json.dumps(value) for key, value in given.items()}
    return Outcome(
        await call_image_generate(raw, command.out, command.base_url, Host(on_event=output.say_json))
    )
