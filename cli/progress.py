"""A progress bar on a terminal, and in a pipe nothing, or a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress_bar(title: str, total: int, *, in_a_pipe: bool = False) -> Iterator[Callable[[bool], None]]:
    """Yield a function to call for each finished step, with whether it failed."""
    if not sys.stdout.isatty():
        yield _lines(total) if in_a_pipe else lambda failed: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    name, failures = (
        TextColumn("{task.description}", markup=False),
        TextColumn("{task.fields[failed]}", "red"),
    )
    with Progress(name, BarColumn(), MofNCompleteColumn(), failures, transient=True) as bar:
        task = bar.add_task(title, total=total, failed="")
        count = 0

        def step(failed: bool) -> None:
            nonlocal count
            count += failed
            bar.update(task, advance=1, failed=f"{count} failed" if count else "")

        yield step


def _lines(total: int) -> Callable[[bool], None]:
    failures: list[bool] = []
    said_at = time.monotonic()

    def step(failed: bool) -> None:
        nonlocal said_at
        failures.append(failed)
        if time.monotonic() > said_at + _SECONDS_BETWEEN_LINES and len(failures) < total:
            said_at = time.monotonic()
            print(
                f"Played {len(failures)} of {total}, and {sum(failures)} failed.", file=sys.stderr, flush=True
            )

    return step
