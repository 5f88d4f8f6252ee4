"""`mediaconform doctor`."""

import click


@click.command("doctor")
@click.option(
    "--style", "sources", multiple=True, metavar="NAME_OR_PATH", help="Look at these, not the bundled styles."
)
def command(sources: tuple[str, ...]) -> None:
    """Tell which styles have their keys, and which defaults end. It contacts nothing, and prints no key."""
    from .calling.checkup import findings

    for line in findings(sources):
        click.echo(line)
