"""`mediaconform doctor`."""

import asyncio
from pathlib import Path

import click


@click.command("doctor")
@click.option(
    "--style", "sources", multiple=True, metavar="NAME_OR_PATH", help="Look at these, not the bundled styles."
)
def command(sources: tuple[str, ...]) -> None:
    """Tell which styles have their keys, which defaults end, and whether an audit's box can be made.

    It contacts nothing, and prints no key.
    """
    from .calling.checkup import findings

    for line in findings(sources):
        click.echo(line)
    if not sources:
        click.echo(f"\naudit: {asyncio.run(_box_finding())}")


async def _box_finding() -> str:
    from mediaconform.box import fast_clock
    from mediaconform.box.box import Box, Layout
    from mediaconform.box.errors import NoBox

    try:
        async with Box(Layout(Path.cwd(), disk_bytes=2**27, memory_bytes=2**27)):
            lack = ". To follow a program that waits for minutes, install libfaketime"
            return "this machine can make a box" + ("" if fast_clock.library() else lack)
    except NoBox as error:
        return str(error)
