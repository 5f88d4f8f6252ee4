"""A progress bar on a terminal, and nothing in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[bool], None]]:
    """Yield a function to call for each finished step, with whether it failed."""
    if not sys.stdout.isatty():
        yield lambda failed: None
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
