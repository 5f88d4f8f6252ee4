"""`mediaconform explain`."""

import sys
from pathlib import Path

import click

from mediaconform.conformance.authoring.explaining import Subject, explain
from mediaconform.conformance.casefile.loading import load_with_sweep
from mediaconform.conformance.runner.launch import Launch

from .interrupts import INTERRUPTED, run_until_interrupted


@click.command("explain")
@click.argument("target", metavar="CASE_OR_REQUIREMENT")
@click.option(
    "--adapter", "adapters", multiple=True, metavar="CMD", help="A port to show beside the reference."
)
@click.option(
    "--cases", "paths", multiple=True, type=Path, help="A case file or folder. [default: the bundled cases]"
)
@click.option("--pass-env", multiple=True, metavar="NAME", help="Let the adapters see this variable.")
@click.option("--slow", is_flag=True, help="Also run the cases that take many real seconds.")
def command(
    target: str, adapters: tuple[str, ...], paths: tuple[Path, ...], pass_env: tuple[str, ...], slow: bool
) -> None:
    """Show a rule, its cases, and what each port does on the wire, side by side.

    Give a requirement's id, a case's id or a glob of them, or a case file. A case may be a draft, with no expected
    outcome yet. This only shows: its status is 0 whatever the ports do. `run` is the gate.
    """
    launches = [Launch(), *(Launch.of(adapter, pass_env) for adapter in adapters)]
    if target.endswith(".json") and not paths:
        target, paths = "*", (Path(target),)
    subject = Subject.find(target, load_with_sweep(paths, draft=True))
    if run_until_interrupted(explain(subject, launches, slow=slow)):
        sys.exit(INTERRUPTED)
