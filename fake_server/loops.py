"""The event loop for whatever runs the fake server: uvloop's, which is faster, on the platforms that have it."""

try:
    from uvloop import new_event_loop
except ImportError:
    from asyncio import new_event_loop  # type: ignore[assignment]

__all__ = ["new_event_loop"]
