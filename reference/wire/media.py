"""An engine whose verbs can be routed to chosen styles."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from ..core.call import Call
from ..core.errors import MediaError
from ..core.host import Host, Options
from ..core.tools import Tool
from ..core.values import JsonObject
from ..core.verbs import VERBS
from ..recovery.call import RecoveringCall
from ..recovery.media import RecoveringMedia
from .call import WireCall


class RoutedMedia(RecoveringMedia):
    call_type: ClassVar[type[WireCall]] = WireCall

    def __init__(
        self,
        styles: Sequence[JsonObject],
        host: Host,
        options: Options,
        routes: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(styles, host, options)
        for verb, index in (routes or {}).items():
            if type(index) is not int or not 0 <= index < len(styles):
                raise MediaError("invalid_style", f'routes: "{verb}" must go to one of the engine\'s styles')
            if verb not in VERBS or verb not in styles[index]["verbs"]:
                raise MediaError("invalid_style", f'routes: the style chosen for "{verb}" has no such verb')
            self.routes[verb] = styles[index]

    def tools(self) -> list[Tool]:
        return [replace(tool, prepare=self._prepare_for_model) for tool in super().tools()]

    def _prepare_for_model(self, verb: str, args: Mapping[str, Any], options: Options) -> Call:
        for name, rules in sorted(self.style_for(verb)["verbs"][verb].get("params", {}).items()):
            if rules.get("hostOnly") and args.get(name) is not None:
                raise MediaError("invalid_argument", f'{verb}: argument "{name}" is for the host to give')
        return self.prepare(verb, args, options)

    def call_for(self, handle: JsonObject, options: Options) -> RecoveringCall:
        """Of several styles on the handle's origin, the one that the verb is routed to started the job."""
        verb = handle.get("verb") if isinstance(handle, dict) else None
        reordered = copy.copy(self)
        reordered.styles = [*(style for name, style in self.routes.items() if name == verb), *self.styles]
        return RecoveringMedia.call_for(reordered, handle, options)
