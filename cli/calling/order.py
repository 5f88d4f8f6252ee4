"""A command line, checked and ready to run."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mediaconform.conformance.errors import UsageError
from mediaconform.reference import Options
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.wire.entry import is_wire

from . import arguments, choosing


@dataclass(frozen=True)
class CommandLine:
    """The options of `call`, as they were typed."""

    name: str
    style: str | None
    args: tuple[str, ...]
    out: Path | None
    no_save: bool
    base_url: str | None
    private_origins: tuple[str, ...]
    provider_options: tuple[str, ...]
    variant: str | None
    timeout: float | None
    max_download_bytes: int | None
    max_response_bytes: int | None
    max_input_bytes: int | None
    resume: str | None
    cancel: str | None
    record: Path | None

    def with_defaults_from(self, env: Mapping[str, str]) -> "CommandLine":
        """`audit` and `serve --provider` set these variables. A base URL that was typed overrules them all."""
        if self.base_url is not None or not env.get("MEDIACONFORM_BASE_URL"):
            return self
        folder = None if self.no_save else env.get("MEDIACONFORM_OUT")
        is_a_layer_tool = self.name in (choosing.IMAGE_TOOL, *choosing.GOVERNED_TOOLS)
        origins = [] if is_a_layer_tool else env.get("MEDIACONFORM_FILE_ORIGINS", "").split()
        return replace(
            self,
            base_url=env["MEDIACONFORM_BASE_URL"],
            private_origins=(*self.private_origins, *origins),
            out=self.out or (Path(folder) if folder else None),
        )


@dataclass(frozen=True)
class Order:
    command: CommandLine
    op: Literal["generate", "resume", "cancelJob"]
    verb: str
    style_name: str
    style: JsonObject  # with this verb alone
    args: JsonObject
    options: Options
    handle: JsonObject | None

    @property
    def entry(self) -> JsonObject:
        return dict(self.style["verbs"][self.verb])

    def command_for(self, option: Literal["--resume", "--cancel"], handle: JsonObject) -> str:
        """The command that takes up this call's job, from any folder. A timeout that was too short is not kept."""
        command = self.command
        line = ["mediaconform", "call", command.name, "--style", choosing.lasting_name(self.style_name)]
        kept: list[tuple[str, object]] = [("--base-url", command.base_url)]
        kept += [("--allow-private-origin", origin) for origin in command.private_origins]
        if option == "--resume":
            line += ["--no-save"] if command.no_save else []
            kept += [("--out", self.options.get("output_dir"))]
            kept += [("--max-download-bytes", command.max_download_bytes)]
            kept += [("--max-response-bytes", command.max_response_bytes)]
        line += [word for flag, value in kept if value for word in (flag, str(value))]
        return shlex.join([*line, option, json.dumps(handle, separators=(",", ":"))])


def order_from(command: CommandLine, env: Mapping[str, str]) -> Order:
    verb = choosing.verb_named(command.name)
    handle = _handle(command, verb)
    name = choosing.only_style_for(verb, env, handle) if command.style is None else command.style
    style = choosing.adjusted(choosing.checked_style(name), verb, command.base_url, command.timeout)
    style = choosing.for_call(style, verb, handle)
    entry, options = style["verbs"][verb], _options(command)
    args = arguments.arguments_for(entry, command.args)
    if added := arguments.provider_options(entry, command.provider_options):
        if is_wire(entry):
            options["provider_options"] = added
        else:
            style["verbs"][verb] = arguments.with_defaults(entry, args, added)
    op: Literal["generate", "resume", "cancelJob"]
    op = "generate" if handle is None else "resume" if command.cancel is None else "cancelJob"
    return Order(command, op, verb, name, style, args, options, handle)


def _handle(command: CommandLine, verb: str) -> JsonObject | None:
    option, text = ("--resume", command.resume) if command.cancel is None else ("--cancel", command.cancel)
    if text is None:
        return None
    if (
        command.args
        or command.provider_options
        or command.variant
        or None not in (command.resume, command.cancel)
    ):
        raise UsageError(
            f"{option} is for a job that has started. Give it no arguments, and no other handle."
        )
    handle = arguments.handle_from(option, text)
    if handle["verb"] != verb:
        raise UsageError(f"this handle is for {handle['verb']}, not {verb}. Call that verb.")
    return handle


def _options(command: CommandLine) -> Options:
    if command.no_save and command.out:
        raise UsageError("--no-save and --out contradict each other. Keep one of them.")
    options: Options = {"allow_private_origins": list(command.private_origins)}
    if not command.no_save:
        options["output_dir"] = (command.out or Path()).absolute()
    if command.variant:
        options["variant"] = command.variant
    for cap in ("max_download_bytes", "max_response_bytes", "max_input_bytes"):
        if value := getattr(command, cap):
            options[cap] = value
    return options
