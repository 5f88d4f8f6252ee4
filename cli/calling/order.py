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

from . import arguments, choosing


@dataclass(frozen=True)
class Words:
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

    def with_defaults_from(self, env: Mapping[str, str]) -> "Words":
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
    words: Words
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
        words = self.words
        line = ["mediaconform", "call", words.name, "--style", choosing.lasting_name(self.style_name)]
        kept: list[tuple[str, object]] = [("--base-url", words.base_url)]
        kept += [("--allow-private-origin", origin) for origin in words.private_origins]
        if option == "--resume":
            line += ["--no-save"] if words.no_save else []
            kept += [("--out", self.options.get("output_dir"))]
            kept += [("--max-download-bytes", words.max_download_bytes)]
            kept += [("--max-response-bytes", words.max_response_bytes)]
        line += [word for flag, value in kept if value for word in (flag, str(value))]
        return shlex.join([*line, option, json.dumps(handle, separators=(",", ":"))])


def order_from(words: Words, env: Mapping[str, str]) -> Order:
    verb = choosing.verb_named(words.name)
    handle = _handle(words, verb)
    name = choosing.only_style_for(verb, env, handle) if words.style is None else words.style
    style = choosing.adjusted(choosing.checked_style(name), verb, words.base_url, words.timeout)
    args = arguments.arguments_for(style["verbs"][verb], words.args)
    op: Literal["generate", "resume", "cancelJob"]
    op = "generate" if handle is None else "resume" if words.cancel is None else "cancelJob"
    return Order(words, op, verb, name, style, args, _options(words), handle)


def _handle(words: Words, verb: str) -> JsonObject | None:
    option, text = ("--resume", words.resume) if words.cancel is None else ("--cancel", words.cancel)
    if text is None:
        return None
    if words.args or words.provider_options or words.variant or None not in (words.resume, words.cancel):
        raise UsageError(
            f"{option} is for a job that has started. Give it no arguments, and no other handle."
        )
    handle = arguments.handle_from(option, text)
    if handle["verb"] != verb:
        raise UsageError(f"this handle is for {handle['verb']}, not {verb}. Call that verb.")
    return handle


def _options(words: Words) -> Options:
    if words.no_save and words.out:
        raise UsageError("--no-save and --out contradict each other. Keep one of them.")
    options: Options = {"allow_private_origins": list(words.private_origins)}
    if not words.no_save:
        options["output_dir"] = (words.out or Path()).absolute()
    if words.provider_options:
        options["provider_options"] = arguments.provider_options(words.provider_options)
    if words.variant:
        options["variant"] = words.variant
    for cap in ("max_download_bytes", "max_response_bytes", "max_input_bytes"):
        if value := getattr(words, cap):
            options[cap] = value
    return options
