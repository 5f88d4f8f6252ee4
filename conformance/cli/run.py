"""`mediaconform run`."""

import json
import sys
from pathlib import Path

import click

from ..errors import UsageError
from ..reports.model import conforms
from ..runner.launch import Launch
from .interrupts import INTERRUPTED, run_until_interrupted
from .session import Plan, Session


@click.command("run")
@click.option(
    "--adapter", "adapters", multiple=True, metavar="CMD", help="A port's adapter. [default: the reference]"
)
@click.option(
    "--cases", "paths", multiple=True, type=Path, help="A case file or folder. [default: the bundled cases]"
)
@click.option("-k", "patterns", multiple=True, metavar="GLOB", help="Only cases with this id or requirement.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), help="Adapters at once. [default: by the number of cores]"
)
@click.option("--json", "json_file", type=Path, metavar="FILE", help="Write the report here.")
@click.option("--pass-env", multiple=True, metavar="NAME", help="Let the adapter see this variable.")
@click.option("--timeout", type=click.FloatRange(0.1, 86400), default=10, show_default=True, metavar="SECONDS",
              help="Silence after which an adapter counts as hung.")  # fmt: skip
@click.option("--slow", is_flag=True, help="Also run the cases that take many real seconds.")
def command(
    adapters: tuple[str, ...],
    paths: tuple[Path, ...],
    patterns: tuple[str, ...],
    jobs: int | None,
    json_file: Path | None,
    pass_env: tuple[str, ...],
    timeout: float,
    slow: bool,
) -> None:
    """Judge ports against the cases. --adapter, --cases, -k and --pass-env can be repeated."""
    launches = [Launch.of(adapter, pass_env, timeout) for adapter in adapters or [None]]
    if json_file:
        _prepare_output(json_file)
    session = Session(Plan(launches, paths, patterns, jobs, slow))
    interrupted = run_until_interrupted(session.run())
    report = session.report(interrupted)
    if json_file:
        json_file.write_text(json.dumps(report, indent=1) + "\n")
    session.show(report)
    sys.exit(INTERRUPTED if interrupted else 0 if all(map(conforms, report["ports"])) else 1)


def _prepare_output(file: Path) -> None:
    """Find out before the run, not after it, that the report cannot be written."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        existed = file.exists()
        file.open("a").close()
        if not existed:
            file.unlink()
    except OSError as error:
        raise UsageError(f"{file}: cannot write it ({error.strerror}). Choose another path.") from None
