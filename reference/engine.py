"""The whole engine: routes each verb to a style, and offers it as a typed function and as a tool."""

import asyncio
import os
from collections.abc import Awaitable, Mapping, Sequence
from functools import partial
from typing import Any, Unpack

from mediaconform.specs import schema

from .core.errors import Handle, MediaError
from .core.host import Host
from .core.results import Result
from .core.tools import Tool
from .core.values import JsonObject
from .core.verbs import VERBS
from .generation import Generation
from .safety.bill import way_back
from .safety.options import Options
from .style import Style, StyleSource, document_faults, listed, load_style, read_style

__all__ = ["Engine", "Handle", "Host", "MediaError", "Options", "Result", "create_media", "load_style"]

Input = str | bytes | os.PathLike[str]  # a string is a URL, a data: URI, or a path in `input_dirs`


class VerbOptions(Options, total=False):
    model: str | None


def create_media(
    styles: StyleSource | Sequence[StyleSource],
    host: Host | None = None,
    *,
    routes: Mapping[str, StyleSource | int] | None = None,
    **options: Unpack[Options],
) -> "Engine":
    """An engine over one style or several. Each verb goes to the first style that has it, or where `routes` says.

    A route is one of `styles`, or its index: `create_media(["a", "b"], routes={"speech": "b"})`.
    """
    sources = listed(styles)
    loaded = [read_style(load_style(source)) for source in sources]
    routed = {verb: style for style in reversed(loaded) for verb in style.routes}
    for verb, to in (routes or {}).items():
        index = sources.index(to) if to in sources else to
        if type(index) is not int or not 0 <= index < len(loaded):
            raise MediaError("invalid_style", f'routes: "{verb}" must go to one of the engine\'s styles')
        if verb not in loaded[index].routes:
            raise MediaError("invalid_style", f'routes: the style chosen for "{verb}" has no such verb')
        routed[verb] = loaded[index]
    return Engine(loaded, routed, host or Host(), options)


class Engine:
    """Made by `create_media`. It keeps nothing between calls, so any number may run at once."""

    way_back = staticmethod(way_back)

    def __init__(self, styles: Sequence[Style], chosen: Mapping[str, Style], host: Host, options: Options):
        self.styles = styles
        self._chosen = chosen  # the style for each verb
        self.host = host
        self.options = options

    async def generate(self, verb: str, args: Mapping[str, Any], **options: Unpack[Options]) -> Result:
        return await self.generation(verb, options).generate(args)

    def generate_blocking(self, verb: str, args: Mapping[str, Any], **options: Unpack[Options]) -> Result:
        """`generate`, for a program without an event loop."""
        return asyncio.run(self.generate(verb, args, **options))

    async def resume(self, handle: Handle, **options: Unpack[Options]) -> Result:
        """Wait for a job that was started earlier, perhaps by another process. Nothing is paid for again."""
        return await self.generation_for(handle, options).resume(handle)

    def resume_blocking(self, handle: Handle, **options: Unpack[Options]) -> Result:
        return asyncio.run(self.resume(handle, **options))

    async def cancel_job(self, handle: Handle, **options: Unpack[Options]) -> JsonObject:
        """Ask the provider to stop a job, unless it has finished."""
        return await self.generation_for(handle, options).cancel_job(handle)

    def tools(self) -> list[Tool]:
        entries = [self._chosen[verb].routes[verb].entry for verb in VERBS if verb in self._chosen]
        return [
            Tool(entry.verb, entry.kind, entry.accepted, partial(self._generate_for_model, entry.verb))
            for entry in entries
        ]

    async def _generate_for_model(self, verb: str, args: JsonObject, **options: Unpack[Options]) -> Result:
        return await self.generation(verb, options).generate_for_model(args)

    def generation(self, verb: str, options: Options) -> Generation:
        if verb not in self._chosen:
            raise MediaError("invalid_argument", f'media: no style supports "{verb}"')
        return Generation(self.host, self._chosen[verb].routes[verb], self.options | options)

    def generation_for(self, handle: Handle, options: Options) -> Generation:
        """Of several styles on the handle's origin, the one that the verb is routed to started the job."""
        with document_faults("handle", "invalid_argument"):
            schema.check("handle", handle)
        verb, origin = handle["verb"], handle["origin"]
        routed = [self._chosen[verb]] if verb in self._chosen else []
        for style in [*routed, *self.styles]:
            if found := style.for_job(verb, handle["jobId"], origin):
                return Generation(self.host, found.routes[verb], self.options | options)
        raise MediaError("invalid_argument", f'handle: no style runs "{verb}" jobs on {origin}')

    async def image(
        self,
        prompt: str,
        *,
        width: int | None = None,
        height: int | None = None,
        aspect_ratio: str | None = None,
        seed: int | None = None,
        **more: Unpack[VerbOptions],
    ) -> Result:
        args = {"prompt": prompt, "width": width, "height": height, "aspectRatio": aspect_ratio, "seed": seed}
        return await self._typed("image", args, more)

    async def video(
        self,
        prompt: str | None = None,
        *,
        image: Input | None = None,
        seconds: int | None = None,
        aspect_ratio: str | None = None,
        **more: Unpack[VerbOptions],
    ) -> Result:
        args = {"prompt": prompt, "image": image, "seconds": seconds, "aspectRatio": aspect_ratio}
        return await self._typed("video", args, more)

    async def speech(self, text: str, *, voice: str | None = None, **more: Unpack[VerbOptions]) -> Result:
        return await self._typed("speech", {"text": text, "voice": voice}, more)

    async def transcribe(self, audio: Input, **more: Unpack[VerbOptions]) -> Result:
        return await self._typed("transcribe", {"audio": audio}, more)

    async def clone_voice(self, name: str, samples: Sequence[Input], **more: Unpack[VerbOptions]) -> Result:
        listed_samples = list(samples) if isinstance(samples, tuple) else samples
        return await self._typed("cloneVoice", {"name": name, "samples": listed_samples}, more)

    async def talking(self, image: Input, audio: Input, **more: Unpack[VerbOptions]) -> Result:
        return await self._typed("talking", {"image": image, "audio": audio}, more)

    def _typed(self, verb: str, args: JsonObject, more: VerbOptions) -> Awaitable[Result]:
        model = more.pop("model", None)
        return self.generation(verb, more).generate({**args, "model": model})
