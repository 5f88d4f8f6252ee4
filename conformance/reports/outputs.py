"""The files that a report can be written to. A format is imported only when it is asked for."""

import importlib
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from ..errors import UsageError
from .model import Report

_Command = TypeVar("_Command", bound=Callable[..., Any])

# Each format's module, whose `render` makes the text, and its line of help.
_FORMATS = {
    "json": ("stored", "Write the whole report, which `report` can read."),
    "junit": ("junit", "Write JUnit XML."),
    "markdown": ("markdown", "Write a summary in Markdown."),
    "html": ("page", "Write one self-contained page."),
    "badge": ("badge", "Write the verdict as a small SVG badge."),
}
FORMATS = tuple(_FORMATS)


def options(command: _Command) -> _Command:
    for name, (_, help) in reversed(_FORMATS.items()):
        command = click.option(f"--{name}", type=Path, metavar="FILE", help=help)(command)
    return command


def prepare(files: Mapping[str, Path], inputs: Iterable[Path]) -> None:
    """Find out before the work, not after it, that a report cannot be written or would overwrite something."""
    taken = {os.path.realpath(path): "an input" for path in inputs}
    for name, file in files.items():
        use = taken.setdefault(os.path.realpath(file), f"the {name} report")
        if use != f"the {name} report":
            raise UsageError(
                f"{file}: it is {use}, so the {name} report cannot go there. Choose another path."
            )
        check_writable(file)


def check_writable(file: Path) -> None:
    """It creates no file, not even for a moment, since another shard may be about to read or write it."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.is_file() or file.is_dir():
            file.open("a").close()
        elif not file.exists() and not os.access(file.parent, os.W_OK):
            raise PermissionError(0, "Permission denied")
    except OSError as error:
        raise UsageError(_cannot_write(file, error)) from None


def write(files: Mapping[str, Path], report: Report) -> list[str]:
    """One file that fails does not stop the others. Returns a sentence for each that did."""
    faults = []
    for name, file in files.items():
        content = importlib.import_module(f".{_FORMATS[name][0]}", __package__).render(report)
        try:
            file.write_text(content, encoding="utf-8")
        except OSError as error:
            faults.append(_cannot_write(file, error))
    return faults


def _cannot_write(file: Path, error: OSError) -> str:
    return f"{file}: cannot write it ({error.strerror}). Choose another path."
