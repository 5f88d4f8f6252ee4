"""The calls that an engine makes on a job handle."""

from typing import ClassVar, Unpack

from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError

from ..core.errors import MediaError
from ..core.host import Options
from ..core.media import Media
from ..core.results import Result
from ..core.values import JsonObject
from .call import RecoveringCall, origin_text


class RecoveringMedia(Media):
    call_type: ClassVar[type[RecoveringCall]] = RecoveringCall

    async def resume(self, handle: JsonObject, **options: Unpack[Options]) -> Result:
        """Wait for a job that was started earlier, perhaps by another process. Nothing is paid for again."""
        return await self.call_for(handle, options).run()

    async def cancel_job(self, handle: JsonObject) -> JsonObject:
        """Ask the provider to stop a job, unless it has finished."""
        call = self.call_for(handle, {})
        return await call.perform(call.cancel_job)

    def call_for(self, handle: JsonObject, options: Options) -> RecoveringCall:
        try:
            schema.check("handle", handle)
        except DocumentError as error:
            raise MediaError("invalid_argument", f"handle: {error}") from None
        verb, origin = handle["verb"], handle["origin"]
        for style in self.styles:
            if (
                style["verbs"].get(verb, {}).get("mode") == "async"
                and origin_text(style["baseUrl"]) == origin
            ):
                call = self.call_type(self.host, style, verb, {}, self.options | options)
                call.adopt_handle(handle)
                return call
        raise MediaError("invalid_argument", f'handle: no style runs "{verb}" jobs on {origin}')
