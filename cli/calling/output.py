"""What `call` says. A stream that fails never ends a call, nor loses its result."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from mediaconform.conformance.reports.text import printable
from mediaconform.reference.core.errors import MediaError
from mediaconform.reference.core.host import Progress
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.download.writer import numbered, pending_file

from .order import Order


def say(line: str) -> None:
    _write(sys.stderr, printable(line))


def say_json(value: Mapping[str, Any]) -> None:
    _write(sys.stderr, json.dumps(value))


def say_commands(order: Order, handle: JsonObject) -> None:
    # Not through `printable`: they must run as printed, and JSON has escaped the provider's text.
    _write(sys.stderr, f"To resume, at no new cost: {order.command_for('--resume', handle)}")
    if "cancel" in order.entry:
        _write(sys.stderr, f"To cancel at the provider: {order.command_for('--cancel', handle)}")


def print_result(shown: Mapping[str, Any], folder: Path | None) -> bool:
    """False if standard output failed. The result is then on standard error, and in a file in `folder`."""
    text = json.dumps(shown, indent=2 if sys.stdout and sys.stdout.isatty() else None)
    if _write(sys.stdout, text):
        return True
    say("Error: standard output cannot be written. This is what it would have held:")
    say_json(shown)
    if folder:
        with suppress(MediaError):
            say(f"It is also in {asyncio.run(write_new(folder / 'result.json', text))}")
    return False


async def write_new(path: Path, text: str) -> Path:
    """Write under that name or, if it is taken, a numbered one."""
    stem, _, extension = path.name.partition(".")
    with pending_file(path.parent) as pending:
        pending.write(f"{text}\n".encode())
        return await pending.publish([path.name, *numbered(stem, extension or "json")])


@contextmanager
def progress_line(title: str) -> Iterator[Callable[[Progress], None]]:
    """A spinner with the job's status on a terminal, and nothing in a pipe."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda progress: None
        return
    from rich.console import Console
    from rich.text import Text

    status, started = Console(stderr=True).status(Text(printable(title))), time.monotonic()

    def show(progress: Progress) -> None:
        with suppress(OSError):
            status.update(
                Text(printable(f"{title}: {progress['status']}, {time.monotonic() - started:.0f} s"))
            )

    status.start()
    try:
        yield show
    finally:
        with suppress(OSError):  # the terminal has been closed
            status.stop()


def _write(stream: TextIO | None, line: str) -> bool:
    if stream is None:
        return False
    # Under a spinner, standard error is a proxy that would wrap a command's line.
    real: TextIO = getattr(stream, "rich_proxied_file", stream)
    try:
        real.write(("" if real is stream else "\r\x1b[2K") + line + "\n")
        real.flush()
    except OSError:
        # Python flushes again at exit, and a failure there would change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), real.fileno())
        return False
    return True
