"""`mediaconform audit`."""

import math
import shlex
from typing import Any

import click

from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.gate.plan import make_plan
from mediaconform.conformance.reports import outputs

from .judging import baseline_options

_SECONDS: dict[str, Any] = {"type": click.FloatRange(0.1, 86400), "metavar": "SECONDS"}


@click.command("audit", context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--provider", required=True, metavar="NAME_OR_PATH", help="The provider to simulate.")
@click.option(
    "-k", "select", multiple=True, metavar="GLOB", help="Only these faults, such as start/500/once."
)
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out these faults.")
@click.option("--slow", is_flag=True, help="Play every fault of the catalogue, not only a few of each kind.")
@click.option("--strict", is_flag=True, help="Fail on a risk too, which is otherwise a warning.")
@click.option("--deadline", **_SECONDS, help="The program's own time limit. To go on past it is a harm.")
@click.option(
    "--timeout", **_SECONDS, help="When to stop a run. [default: by the run with no fault, which has 40]"
)
@click.option("--to-the-end", is_flag=True, help="Do not stop a run at its first harm.")
@click.option(
    "--http", is_flag=True, help="Speak plain HTTP, for a program that cannot trust our certificate."
)
@click.option("--jobs", type=click.IntRange(1, 256), help="Runs at once. [default: by the cores]")
@click.option("--pass-env", multiple=True, metavar="NAME", help="Let the program see this variable.")
@click.option("--verbose", "-v", is_flag=True, help="Show every failure in full, not only each cause.")
@baseline_options
@outputs.options
def command(words: tuple[str, ...], **options: Any) -> None:
    """Run a program against a simulated provider, once with no fault and once for each fault, and name its harms.

    The program makes one generation, and exits with 0 if that worked. Its environment points it at the provider:
    the variables of the provider's SDKs, and MEDIACONFORM_BASE_URL and MEDIACONFORM_API_KEY. Files that it saves
    in MEDIACONFORM_OUT are judged too.

    \b
      mediaconform audit --provider replicate -- python my_app.py
    """
    from .auditing import Auditing, Words

    for name in ("deadline", "timeout"):
        if math.isnan(options[name] or 0):
            raise UsageError(f"--{name} is not a number. Give seconds, such as 30.")
    given = {name: value for name, value in options.items() if value is not None}
    plan = make_plan({**given, "adapter": [shlex.join(words)], "no_config": True}, outputs.FORMATS)
    own = Words(
        options["provider"], options["deadline"], options["timeout"], options["to_the_end"], options["http"]
    )
    Auditing(plan, own).run_and_exit(verbose=options["verbose"])
