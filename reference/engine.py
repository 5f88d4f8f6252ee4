"""The whole engine: the core inside all its layers."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from mediaconform import styles as bundled
from mediaconform.specs.documents import DocumentError, read_document

from .core.errors import MediaError
from .core.host import Host, Options
from .core.results import Result
from .core.values import JsonObject
from .wire.call import WireCall
from .wire.media import RoutedMedia

StyleSource = JsonObject | str | os.PathLike[str]


class Engine(RoutedMedia):
    call_type = WireCall

    def generate_blocking(self, verb: str, args: Mapping[str, Any], **options: Unpack[Options]) -> Result:
        """`generate`, for a program without an event loop."""
        return asyncio.run(self.generate(verb, args, **options))


def load_style(source: StyleSource) -> JsonObject:
    """A style from a bundled style's name or a file's path. A style that is already loaded passes through."""
    if not isinstance(source, str | os.PathLike):
        return source
    try:
        style: JsonObject = read_document(bundled.find(source))
    except DocumentError as error:
        raise MediaError("invalid_style", f"style: {error}") from None
    return style


def create_media(
    styles: StyleSource | Sequence[StyleSource],
    host: Host | None = None,
    *,
    routes: Mapping[str, StyleSource | int] | None = None,
    **options: Unpack[Options],
) -> Engine:
    """An engine over one style or several. Each verb goes to the first style that has it, or where `routes` says.

    A route is one of `styles`, or its index: `create_media(["a", "b"], routes={"speech": "b"})`.
    """
    sources = [styles] if isinstance(styles, str) or not isinstance(styles, Sequence) else styles
    indexes = {verb: sources.index(to) if to in sources else to for verb, to in (routes or {}).items()}
    return Engine([load_style(source) for source in sources], host or Host(), options, indexes)
