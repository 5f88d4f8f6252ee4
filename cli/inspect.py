"""`mediaconform inspect`: what files are, from their first bytes."""

import json
import mmap
from collections.abc import Sequence
from dataclasses import dataclass

import click

from mediaconform.reference.binary import MediaInfo, validate
from mediaconform.reference.core.errors import MediaError

_RECOGNISED, _NOT_RECOGNISED, _UNREADABLE = 0, 1, 2
_STREAM_BYTES = 32 * 1024 * 1024


@dataclass(frozen=True)
class _Finding:
    path: str
    outcome: MediaInfo | str
    exit_status: int


@click.command("inspect")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, for each file.")
def command(files: tuple[str, ...], as_json: bool) -> None:
    """Tell each FILE's type, and an image's width and height, from its header. `-` is standard input.

    Exit status: 0 if every file was recognised, 1 if one was not, 2 if one could not be read.
    """
    findings = [_inspect(path) for path in files]
    for line in map(_json_line, findings) if as_json else _table(findings):
        click.echo(line)
    raise SystemExit(max(finding.exit_status for finding in findings))


def _inspect(path: str) -> _Finding:
    try:
        return _Finding(path, _validate_file(path), _RECOGNISED)
    except MediaError as error:
        return _Finding(path, error.message, _NOT_RECOGNISED)
    except OSError as error:
        return _Finding(path, f"cannot read it: {error.strerror or error}", _UNREADABLE)


def _validate_file(path: str) -> MediaInfo:
    with click.open_file(path, "rb") as file:
        try:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (OSError, ValueError):
            # A pipe or an empty file cannot be mapped, and a pipe may never end.
            return validate(file.read(_STREAM_BYTES))
        with mapped:
            return validate(mapped)


def _json_line(finding: _Finding) -> str:
    outcome = finding.outcome
    fields = outcome.to_json() if isinstance(outcome, MediaInfo) else {"error": outcome}
    return json.dumps({"path": finding.path, **fields})


def _table(findings: Sequence[_Finding]) -> list[str]:
    rows = [("FILE", "TYPE", "PIXELS"), *map(_row, findings)]
    name_width, type_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    return [f"{name:{name_width}}  {kind:{type_width}}  {rest}".rstrip() for name, kind, rest in rows]


def _row(finding: _Finding) -> tuple[str, str, str]:
    # Quoted, a name cannot break its line or send escape codes to the terminal.
    name = finding.path if finding.path.isprintable() else repr(finding.path)
    outcome = finding.outcome
    if isinstance(outcome, str):
        return name, "error", outcome
    return name, outcome.mime_type, f"{outcome.width}x{outcome.height}" if outcome.width else ""
