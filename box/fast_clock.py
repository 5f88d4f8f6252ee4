"""Makes a program's time pass faster, with libfaketime, and tells whether that has worked."""

import functools
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_PLACES = ("usr/lib/*/faketime", "usr/lib*/faketime", "usr/lib*/libfaketime", "usr/local/lib/faketime")
_LIBRARY = "libfaketimeMT.so.1"
_FUTEX = {"x86_64": "202", "aarch64": "98"}.get(platform.machine())
_WAIT_FOR_A_SPAN = ("0x0", "0x80")  # FUTEX_WAIT, shared and private. libc itself waits until a time
_GO_NOTE = b"\x04\0\0\0Go\0\0"


@functools.cache
def library() -> str | None:
    return next((str(path) for place in _PLACES for path in Path("/").glob(f"{place}/{_LIBRARY}")), None)


def variables(speed: int) -> dict[str, str]:
    # With files' true times, a cache of compiled code stays valid.
    return {"LD_PRELOAD": library() or "", "FAKETIME": f"+0 x{speed}", "NO_FAKE_STAT": "1"}


class ClockCheck:
    """Go and static programs pass the library by. So does a timed wait on a lock, as in Python's `Event.wait(5)`."""

    def __init__(self, processes: int) -> None:
        """`processes` is a descriptor of the box's /proc."""
        self._folder = Path(f"/proc/self/fd/{processes}")
        self._waits: set[tuple[Path, str]] = set()

    def has_failed(self) -> bool:
        """Call it now and then. A wait that the library has shortened does not last from one call to the next."""
        waits = set()
        for process in self._programs():
            with suppress(OSError):  # it has ended
                if not (maps := (process / "maps").read_text(errors="replace")):
                    continue  # a zombie
                if _passes_it_by(process, maps):
                    return True
                waits |= {wait for thread in (process / "task").iterdir() if (wait := _timed_wait(thread))}
        is_stuck, self._waits = bool(waits & self._waits), waits
        return is_stuck

    def _programs(self) -> Iterator[Path]:
        """The first two are bubblewrap's and the agent."""
        return (each for each in self._folder.iterdir() if each.name.isdigit() and int(each.name) > 2)


def _passes_it_by(process: Path, maps: str) -> bool:
    with (process / "exe").open("rb") as program:
        start = program.read(8192)
    is_loading = "/ld-" in maps and "/libc" not in maps
    return _GO_NOTE in start or not (_LIBRARY in maps or is_loading or _is_the_agent(process))


def _is_the_agent(process: Path) -> bool:
    """A child of the agent is a copy of it for a moment."""
    return b"agent.py" in (process / "cmdline").read_bytes()


def _timed_wait(thread: Path) -> tuple[Path, str] | None:
    """The same each time, for as long as the thread waits in real time, or we cannot tell if it does."""
    try:
        call = (thread / "syscall").read_text()
    except OSError:  # the system forbids it, or has no such file
        return thread, "unseen"
    if _FUTEX is None:
        return thread, "unseen"
    words = call.split()
    if words[0] != _FUTEX or words[4] == "0x0":
        return None
    if words[2] in _WAIT_FOR_A_SPAN:  # it has passed the library by, however short each wait is
        return thread, ""
    return thread, call + (thread / "status").read_text().rpartition("\nvoluntary_ctxt_switches")[2]
