"""`mediaconform run`."""

import math
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.gate.plan import make_plan
from mediaconform.conformance.reports import outputs

from .config_options import config_options
from .judging import baseline_options
from .session import Session


@click.command("run")
@click.option("--adapter", multiple=True, metavar="CMD", help="A port's adapter. [default: the reference]")
@click.option("--cases", multiple=True, type=Path, help="A case file or folder. [default: the bundled cases]")
@click.option("-k", "select", multiple=True, metavar="GLOB", help="Only cases with this id or requirement.")
@click.option(
    "--exclude", multiple=True, metavar="GLOB", help="Leave out the cases that -k would choose by this."
)
@click.option("--capability", multiple=True, metavar="CAPABILITY",
              help="Only the cases that are about this capability.")  # fmt: skip
@click.option("--strict/--no-strict", help="Fail on a broken should too, which is otherwise a warning.")
@click.option("--verbose", "-v", is_flag=True, help="Show every failure in full, not only each cause.")
@click.option(
    "--slow/--no-slow", help="Also run the long cases, the whole sweep, and both faces of each case."
)
@click.option("--real-time", is_flag=True, help="Have a port with `clock` use its own timers, to test those.")
@click.option("--shard", metavar="N/TOTAL", help="Run one share of the cases. `report` merges the shares.")
@click.option("--last-failed", is_flag=True, help="Only the cases that failed when they last ran here.")
@click.option("--fail-fast/--no-fail-fast", "-x", help="Stop at the first failure that is not a known one.")
@click.option("--require", multiple=True, metavar="CAPABILITY",
              help="Fail a port that does not declare this.")  # fmt: skip
@baseline_options
@outputs.options
@click.option("--no-reports", is_flag=True, help="Leave alone the reports that the config file names.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Adapters at once. [default: by the cores]")
@click.option("--pass-env", multiple=True, metavar="NAME", help="Let the adapter see this variable.")
@click.option("--timeout", type=click.FloatRange(0.1, 86400), metavar="SECONDS",
              help="Silence after which an adapter counts as hung. [default: 10]")  # fmt: skip
@config_options
@click.option("--need-port", is_flag=True, help="If no port is named, stop rather than judge the reference.")
def command(**options: Any) -> None:
    """Judge ports against the cases. --adapter, --cases and the options that choose or name things can be repeated."""
    source = click.get_current_context().get_parameter_source
    given = {name: value for name, value in options.items() if source(name) is ParameterSource.COMMANDLINE}
    if math.isnan(given.get("timeout", 0)):
        raise UsageError("--timeout is not a number. Give seconds, such as 30.")
    Session(make_plan(given, outputs.FORMATS)).run_and_exit(verbose=options["verbose"])
