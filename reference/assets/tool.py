"""The tool itself. Whatever can be refused is refused here, before anything is sent or written."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from mediaconform import styles as bundled

from ..core.errors import MediaError
from ..core.host import Host
from ..core.values import JsonObject
from ..safety.arguments import is_object
from ..safety.bill import mark_as_paid
from ..safety.options import checked_options
from ..style import StyleSource, listed, load_style
from . import arguments
from .arguments import TOOL_NAME, ArgumentError
from .batch import Batch, emit
from .call import ProviderCall
from .folder import Folder, Permits
from .mock import MOCK, mock_replies
from .plan import plan_for
from .provenance import Stamp
from .providers import Provider, read_provider
from .records import Offer, Record

PRODUCT = "mediaconform"


class ImageTool:
    """`image_generate` over the styles that have `assets` data: by default, the bundled ones.

    `http=False` is a host with no HTTP client, where only the mock works.
    """

    def __init__(
        self,
        styles: StyleSource | Sequence[StyleSource] | None = None,
        host: Host | None = None,
        *,
        permits: Permits | None = None,
        http: bool = True,
        text_keyword: str = PRODUCT,
        engine_label: str = PRODUCT,
        embed_prompt: bool = True,
        max_response_bytes: int | None = None,
    ) -> None:
        self._host = host or Host()
        self._permits = permits or Permits()
        self._http = http
        self._stamp = Stamp(text_keyword, engine_label, embed_prompt)
        self._options = checked_options(TOOL_NAME, {"max_response_bytes": max_response_bytes})
        self._providers: dict[str, Provider] = {MOCK.name: MOCK}
        for style in map(load_style, listed(bundled.names() if styles is None else styles)):
            if isinstance(style, dict) and "assets" in style:
                provider = read_provider(style)
                self._providers.setdefault(provider.name, provider)
        self.arguments = arguments.table_for(list(self._providers))

    def definition(self) -> JsonObject:
        description = "Make images from a description and save them as files. Answers with their paths."
        schema = arguments.input_schema(self.arguments)
        return {"name": TOOL_NAME, "description": description, "source": "media", "inputSchema": schema}

    def providers(self) -> list[JsonObject]:
        """Which providers have a key. Nothing is contacted."""
        return [provider.readiness(self._host.env) for provider in self._providers.values()]

    def check(self, args: Mapping[str, Any]) -> JsonObject:
        """The mistakes in some arguments, and the permits that the call would need. Nothing is run."""
        mistakes = self._mistakes(args)
        try:
            warnings = () if mistakes else plan_for(args, self._providers).warnings
        except ArgumentError as mistake:
            mistakes, warnings = [mistake], ()
        findings = [{"argument": each.details["argument"], "message": each.message} for each in mistakes]
        permits = Permits([TOOL_NAME], [])
        if all(finding["argument"] != "output_dir" for finding in findings):
            permits = Permits.for_folder(args["output_dir"].strip(arguments.BLANKS))
        return {"findings": findings, "warnings": list(warnings), "permits": asdict(permits)}

    async def run(self, args: Mapping[str, Any]) -> JsonObject:
        """Make the images and save them. Raises MediaError, which lists any that were saved."""
        try:
            return await self._generate(args)
        except MediaError as error:
            emit(self._host, "error", code=error.code, message=error.message)
            raise
        except asyncio.CancelledError:
            emit(self._host, "error", code="cancelled", message="the call was cancelled")
            raise

    def _mistakes(self, args: Mapping[str, Any]) -> list[ArgumentError]:
        if not is_object(args):
            raise MediaError("invalid_argument", f"{TOOL_NAME}: the arguments must be an object")
        return list(arguments.mistakes_in(args, self.arguments))

    async def _generate(self, args: Mapping[str, Any]) -> JsonObject:
        if TOOL_NAME not in self._permits.tools:
            raise MediaError("refused", f"{TOOL_NAME}: the host does not permit it. Add it to permits.tools")
        if mistakes := self._mistakes(args):
            raise mistakes[0]
        plan = plan_for(args, self._providers)
        about = {key: plan.args[key] for key in ("model", "mode", "n")}
        emit(self._host, "started", provider=plan.provider.name, **about)
        record = Record(plan)
        replies = self._replies(record)
        folder = Folder(plan, self._permits)
        try:
            return await Batch(self._host, record, folder, self._stamp).run(replies)
        except BaseException as error:
            if record.replies and record.endpoint_host and not isinstance(error, MediaError):
                mark_as_paid(error, {"images": record.result()["images"], "unsaved": record.unsaved})
            raise

    def _replies(self, record: Record) -> AsyncIterator[list[Offer]]:
        """Nothing is drawn or sent until they are read."""
        provider = record.plan.provider
        if provider.endpoint is None:
            return mock_replies(record)
        if not self._http:
            problem = f"{TOOL_NAME}: this host has no HTTP client, which {provider.name} needs"
            raise MediaError("transport", f"{problem}. Give it one, or use the provider mock")
        return ProviderCall(self._host, record, provider.endpoint, self._options).replies()
