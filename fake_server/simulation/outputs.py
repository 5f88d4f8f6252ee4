"""How many files a start asks for, and in which format. What we cannot make is refused, before any charge."""

from .provider import Route
from .replies import refusal
from .visits import Visit

MAX_FILES = 10
_SOUNDS = ("mp3", "wav", "pcm", "ulaw", "alaw")
_OF_A_KIND: dict[str, tuple[str, ...]] = {"png": ("png", "jpeg", "webp"), **dict.fromkeys(_SOUNDS, _SOUNDS)}


def formats_asked_for(route: Route, visit: Visit) -> list[str]:
    """One for each file."""
    if route.media is None:
        return []
    count = visit.request.value(route.count_from) if route.count_from else None
    if count is not None and str(count) not in map(str, range(1, MAX_FILES + 1)):
        raise refusal(visit, 400, f"{route.count_from} must be from 1 to {MAX_FILES}")
    asked = visit.request.value(route.format_from) if route.format_from else None
    # A rate may follow the format, as in mp3_44100_128.
    name = route.media if asked is None else str(asked).lower().partition("_")[0].replace("jpg", "jpeg")
    known = _OF_A_KIND.get(route.media, (route.media,))
    if name not in known:
        raise refusal(
            visit, 400, f"The simulated provider makes no such {route.format_from}. Use: {', '.join(known)}"
        )
    return [name] * int(count or 1)
