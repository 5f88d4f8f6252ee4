"""The engine: routes each verb to a style, and offers it as a typed function and as a tool."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Unpack

from .call import Call
from .errors import MediaError
from .host import Host, Options
from .results import Result
from .tools import Tool
from .values import JsonObject
from .verbs import VERBS


class Media:
    call_type: ClassVar[type[Call]] = Call

    def __init__(self, styles: Sequence[JsonObject], host: Host, options: Options) -> None:
        for style in styles:
            self.call_type.check_style(style)
        self.host = host
        self.options = options
        self.styles = styles
        self.routes = {verb: style for style in reversed(styles) for verb in VERBS if verb in style["verbs"]}

    def style_for(self, verb: str) -> JsonObject:
        if verb not in self.routes:
            raise MediaError("invalid_argument", f'media: no style supports "{verb}"')
        return self.routes[verb]

    def prepare(self, verb: str, args: Mapping[str, Any], options: Options) -> Call:
        return self.call_type(self.host, self.style_for(verb), verb, args, self.options | options)

    async def generate(self, verb: str, args: Mapping[str, Any], **options: Unpack[Options]) -> Result:
        return await self.prepare(verb, args, options).run()

    def tools(self) -> list[Tool]:
        return [
            Tool(verb, self.call_type.accepted_arguments(self.routes[verb]["verbs"][verb]), self.prepare)
            for verb in VERBS
            if verb in self.routes
        ]

    async def image(
        self,
        prompt: str,
        *,
        width: int | None = None,
        height: int | None = None,
        aspect_ratio: str | None = None,
        seed: int | None = None,
        **options: Unpack[Options],
    ) -> Result:
        args = {"prompt": prompt, "width": width, "height": height, "aspectRatio": aspect_ratio, "seed": seed}
        return await self.generate("image", args, **options)

    async def video(
        self,
        prompt: str,
        *,
        image: str | None = None,
        seconds: int | None = None,
        aspect_ratio: str | None = None,
        **options: Unpack[Options],
    ) -> Result:
        args = {"prompt": prompt, "image": image, "seconds": seconds, "aspectRatio": aspect_ratio}
        return await self.generate("video", args, **options)

    async def speech(self, text: str, *, voice: str | None = None, **options: Unpack[Options]) -> Result:
        return await self.generate("speech", {"text": text, "voice": voice}, **options)

    async def transcribe(self, audio: str, **options: Unpack[Options]) -> Result:
        return await self.generate("transcribe", {"audio": audio}, **options)

    async def clone_voice(self, name: str, samples: list[str], **options: Unpack[Options]) -> Result:
        return await self.generate("cloneVoice", {"name": name, "samples": samples}, **options)

    async def talking(self, image: str, audio: str, **options: Unpack[Options]) -> Result:
        return await self.generate("talking", {"image": image, "audio": audio}, **options)
