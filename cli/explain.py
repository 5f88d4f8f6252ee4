"""`mediaconform explain`."""

import sys
from pathlib import Path
from typing import Any

import click

from mediaconform.conformance.authoring.explaining import Subject, explain
from mediaconform.conformance.casefile.loading import load_with_sweep
from mediaconform.conformance.gate.plan import make_plan
from mediaconform.conformance.runner.launch import Launch

from .config_options import config_options
from .interrupts import INTERRUPTED, run_until_interrupted


@click.command("explain")
@click.argument("target", metavar="CASE_OR_REQUIREMENT")
@click.option("--adapter", multiple=True, metavar="CMD",
              help="A port to show beside the reference. [default: those of the config]")  # fmt: skip
@click.option("--cases", multiple=True, type=Path, help="A case file or folder. [default: the bundled cases]")
@click.option("--pass-env", multiple=True, metavar="NAME", help="Let the adapters see this variable.")
@click.option("--slow", is_flag=True, help="Also run the cases that take many real seconds.")
@config_options
def command(target: str, **options: Any) -> None:
    """Show a rule, its cases, and what each port does on the wire, side by side.

    Give a requirement's id, a case's id or a glob of them, a case file, or words to find in the rules. A case may be
    a draft, with no expected outcome yet. This only shows: its status is 0 whatever the ports do. `run` is the gate.
    """
    plan = make_plan({name: value for name, value in options.items() if value}, formats=())
    launches = [Launch(), *(entrant.launch for entrant in plan.entrants if entrant.command)]
    paths = options["cases"]
    if target.endswith(".json") and not paths:
        target, paths = "*", (Path(target),)
    subject = Subject.find(target, load_with_sweep(paths, draft=True, patterns=[target]))
    if run_until_interrupted(explain(subject, launches, slow=options["slow"])):
        sys.exit(INTERRUPTED)
