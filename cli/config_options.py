"""The options by which a command finds mediaconform.toml."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def config_options(command: _Command) -> _Command:
    command = click.option("--no-config", is_flag=True, help="Ignore mediaconform.toml.")(command)
    help = "Settings. [default: the nearest mediaconform.toml]"
    return click.option("--config", type=Path, metavar="FILE", help=help)(command)
