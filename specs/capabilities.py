"""The capabilities that a port can declare."""

import difflib
from collections.abc import Iterable

VERSION = "0.1.0"
PROTOCOL_VERSION = 1
VIRTUAL_EPOCH = 1_893_456_000  # time 0 under `clock`: 2030-01-01T00:00:00Z

# Each capability, and those that it needs. A team's own specs add to it.
NEEDS: dict[str, tuple[str, ...]] = {
    "core": (),
    "clock": ("core",),
    "bytes": ("core",),
    "safety": ("core",),
    "recovery": ("safety",),
    "download": ("safety",),
    "wire": ("download",),
    "assets": ("wire", "bytes"),
    "governed": ("wire",),
    "run-files": ("core",),
}


def with_needs(capabilities: Iterable[str]) -> tuple[str, ...]:
    """These capabilities and all that they need, in the order of the table."""
    found = set(capabilities)
    for name in reversed(NEEDS):
        if name in found:
            found.update(NEEDS[name])
    return tuple(name for name in NEEDS if name in found)


def unknown_capability(name: str) -> tuple[str, str]:
    """The problem, and what to do about it."""
    known = ", ".join(difflib.get_close_matches(name, NEEDS, 1) or NEEDS)
    return (
        f"{name!r} is no capability",
        f"Use: {known}; or name the folder of its spec under `specs` in the config",
    )
