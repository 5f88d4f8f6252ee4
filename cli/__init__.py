"""The command line. Each command is a module, imported only when it is used."""

import contextlib
import importlib
import os
import sys
from typing import NoReturn

import click

from mediaconform.conformance.errors import UsageError
from mediaconform.specs.capabilities import VERSION
from mediaconform.specs.documents import DocumentError

# The summaries are here so that --help imports no command.
_COMMANDS = {
    "run": "Judge ports against the cases.",
    "audit": "Find the harms that any client program does.",
    "report": "Merge, convert and compare reports.",
    "init": "Write an adapter to start a port from.",
    "explain": "Show a case or a requirement, and what ports do with it.",
    "lint": "Check styles and cases.",
    "export": "Write the cases as one self-contained file.",
    "fuzz": "Compare a port with the reference on generated cases.",
    "serve": "Run the fake server alone.",
    "call": "Make one call through the reference engine.",
    "doctor": "Tell which styles have their keys, and whether an audit can run.",
    "inspect": "Tell the true type and size of media files.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f".{cmd_name}", __name__).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (UsageError, DocumentError) as error:
            from mediaconform.conformance.reports.text import printable

            click.echo("Error: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
            sys.exit(2)
        except (OSError, MemoryError) as error:
            _end_on_fault_of_machine(error)


def _end_on_fault_of_machine(error: Exception) -> NoReturn:
    """Such as a full disk or a closed output. It is no verdict, so the status must not be 1."""
    with contextlib.suppress(OSError):
        cause = str(error) or "out of memory"
        click.echo(f"Error: this machine could not go on: {cause}. That is no verdict on any port.", err=True)
    # Python flushes these once more as it ends, and would then change the status.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="mediaconform")
def main() -> None:
    """Tell whether a media-generation engine, in any language, behaves as the spec says.

    Exit status: 0 conforms, 1 does not, 2 bad usage or input.
    """
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # a port may say what the terminal cannot show
