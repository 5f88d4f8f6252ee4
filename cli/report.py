"""`mediaconform report`."""

import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

import click

from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.reports import outputs, terminal
from mediaconform.conformance.reports.changes import compare
from mediaconform.conformance.reports.merging import merge
from mediaconform.conformance.reports.model import Report, passes
from mediaconform.conformance.reports.stored import read_report
from mediaconform.specs.capabilities import with_needs


@click.command("report")
@click.argument("reports", nargs=-1, required=True, type=Path)
@click.option("--since", multiple=True, type=Path, metavar="REPORT", help="Show what changed since this run.")
@click.option("--verbose", "-v", is_flag=True, help="Show every failure in full, not only each cause.")
@click.option("--require", multiple=True, metavar="CAPABILITY",
              help="Fail a port that does not declare this.")  # fmt: skip
@outputs.options
def command(
    reports: tuple[Path, ...],
    since: tuple[Path, ...],
    require: tuple[str, ...],
    verbose: bool,
    **formats: Path | None,
) -> None:
    """Merge the JSON reports of shards and ports, convert them, and compare them with an earlier run.

    A folder stands for every .json file below it. The exit status is that of one run of it all: 1 also when a
    shard is missing.
    """
    files = {name: formats[name] for name in outputs.FORMATS}
    wanted = {name: file for name, file in files.items() if file}
    written = {os.path.realpath(file) for file in wanted.values()}
    new, old = _files(reports, written), _files(since, written)
    outputs.prepare(wanted, inputs=[*new, *old])
    report = _merged(new)
    required = dict.fromkeys([*with_needs(require), *require])  # one of a team's own is not known here
    for port in report["ports"]:
        if missing := [name for name in required if name not in port["capabilities"]]:
            port["missingCapabilities"] = list(
                dict.fromkeys([*port.get("missingCapabilities", ()), *missing])
            )
    if old:
        report["changes"] = compare(_merged(old), report)
    faults = outputs.write(wanted, report)
    click.echo("\n".join(terminal.report_lines(report, verbose=verbose)))
    if faults:
        raise UsageError("\n".join(faults))
    sys.exit(0 if passes(report) else 1)


def _files(paths: Iterable[Path], written: Collection[str]) -> list[Path]:
    """What this command wrote into a folder last time is not one of that folder's reports."""
    files = []
    for path in paths:
        found = [path]
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            found = [file for file in sorted(path.rglob("*.json")) if os.path.realpath(file) not in written]
        if not found:
            raise UsageError(f"{path}: this folder has no .json report. Write one with `run --json FILE`.")
        files += found
    return files


def _merged(files: Iterable[Path]) -> Report:
    return merge({file: read_report(file) for file in files})
