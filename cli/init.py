"""`mediaconform init`."""

from pathlib import Path

import click

from mediaconform.conformance.authoring.starter import LANGUAGES, next_steps, write_adapter


@click.command("init")
@click.argument("language", type=click.Choice(list(LANGUAGES)))
@click.argument("folder", metavar="[DIR]", default=".", type=Path)
def command(language: str, folder: Path) -> None:
    """Write an adapter to start a port from, in DIR or here. No file is ever overwritten."""
    written = write_adapter(language, folder)
    for path in written:
        click.echo(f"Wrote {path}")
    click.echo(next_steps(language, folder, written))
