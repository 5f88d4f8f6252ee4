"""`mediaconform audit`."""

import json
import math
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from mediaconform.audit.plan import plan_audits
from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.reports import outputs

from .judging import baseline_options

_SECONDS: dict[str, Any] = {"type": click.FloatRange(0.1, 86400), "metavar": "SECONDS"}


def _json_object(context: click.Context, option: click.Parameter, text: str | None) -> dict[str, Any] | None:
    try:
        value = None if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"--mcp-args is not JSON: {error}.") from None
    if text is not None and not isinstance(value, dict):
        raise UsageError("""--mcp-args must be a JSON object, such as '{"prompt": "a fox"}'.""")
    return value


@click.command("audit", context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, metavar="[-- COMMAND...]")
@click.option(
    "--provider", metavar="NAME_OR_PATH", help="The provider to disturb. [default: those that it uses]"
)
@click.option("--mcp", metavar="TOOL", help="The command is an MCP server, on stdio. Call this tool.")
@click.option("--mcp-args", metavar="JSON", callback=_json_object, help="The tool's arguments.")
@click.option("--ready", metavar="URL", help="The command is a server, which is ready once this URL answers.")
@click.option(
    "--trigger", metavar="SHELL", help="Asks the server for a generation, and exits with 0 if it got one."
)
@click.option("--fails-if", metavar="REGEX", help="An answer that matches this is no claim of success.")
@click.option("--resumes", is_flag=True, help="To run the command again goes on with the same generation.")
@click.option(
    "-k", "select", multiple=True, metavar="GLOB", help="Only these faults, such as start/500/once."
)
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out these faults.")
@click.option("--slow", is_flag=True, help="Play every fault of the catalogue, not only a few of each kind.")
@click.option("--strict/--no-strict", help="Fail on a risk too, which is otherwise a warning.")
@click.option("--deadline", **_SECONDS, help="The program's own time limit. To go on past it is a harm.")
@click.option(
    "--timeout", **_SECONDS, help="When to stop a run. [default: by the run with no fault, which has 40]"
)
@click.option("--to-the-end", is_flag=True, help="Do not stop a run at its first harm.")
@click.option(
    "--http", is_flag=True, help="Speak plain HTTP, for a program that cannot trust our certificate."
)
@click.option("--allow-port", multiple=True, type=click.IntRange(1, 65535), metavar="N",
              help="Let the program reach this port of the machine's loopback.")  # fmt: skip
@click.option("--no-sandbox", is_flag=True, help="Run with no box, on your real files and network.")
@click.option("--shard", metavar="N/TOTAL", help="Play one share of the faults. `report` merges the shares.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), help="Runs at once. [default: by the cores and the memory]"
)
@click.option("--pass-env", multiple=True, metavar="NAME", help="Let the program see this variable.")
@click.option(
    "--config", type=Path, metavar="FILE", help="With no command. [default: the nearest mediaconform.toml]"
)
@click.option("--verbose", "-v", is_flag=True, help="Show every failure in full, not only each cause.")
@baseline_options
@outputs.options
def command(words: tuple[str, ...], **options: Any) -> None:
    """Run a program in a box, once with no fault and once for each fault, and name its harms.

    The program makes one generation, and exits with 0 if that worked. In the box, every provider is simulated under
    its real host names, there is no other network, and what the program writes is judged and then thrown away.
    With no command, each [[audit]] of the config file is run.

    \b
      mediaconform audit -- python my_app.py
      mediaconform audit --mcp draw --mcp-args '{"prompt": "a fox"}' -- node server.js
      mediaconform audit --ready http://127.0.0.1:8000/ --trigger ./order.sh -- python web.py
    """
    from .auditing import Auditing

    for name in ("deadline", "timeout"):
        if math.isnan(options[name] or 0):
            raise UsageError(f"--{name} is not a number. Give seconds, such as 30.")
    source = click.get_current_context().get_parameter_source
    given = {name: value for name, value in options.items() if source(name) is ParameterSource.COMMANDLINE}
    Auditing(*plan_audits(words, given, outputs.FORMATS)).run_and_exit(verbose=options["verbose"])
