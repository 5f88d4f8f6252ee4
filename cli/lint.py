"""`mediaconform lint`."""

import sys
from pathlib import Path

import click

from mediaconform.conformance.authoring.editor_schemas import write_schemas
from mediaconform.conformance.authoring.linting import lint
from mediaconform.conformance.gate.plan import settings_in_config
from mediaconform.conformance.reports.text import printable

from .config_options import config_options


@click.command("lint")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=Path)
@click.option("--strict", is_flag=True, help="Hold these cases to the rules for bundled ones.")
@click.option("--write-schemas", "schema_folder", type=Path, metavar="DIR",
              help="Copy the schemas here, for $schema in an editor.")  # fmt: skip
@click.option(
    "--fewer-than", type=click.IntRange(1), metavar="N", help="List the rules that fewer than N cases pin."
)
@config_options
def command(
    paths: tuple[Path, ...],
    strict: bool,
    schema_folder: Path | None,
    fewer_than: int | None,
    config: Path | None,
    no_config: bool,
) -> None:
    """Check the styles and cases in these files and folders, or else the bundled ones and your own specs.

    Exit status: 0 if there is no fault, 1 if there is one, 2 if there is nothing to check.
    """
    if schema_folder:
        click.echo("\n".join(write_schemas(schema_folder)))
        if not paths:
            return
    settings_in_config(config, ignored=no_config)
    findings = lint(paths, strict=strict)
    for line in (*findings.thin_rules(fewer_than or 0), *findings.faults, findings.summary()):
        click.echo(printable(line))
    sys.exit(1 if findings.faults else 0)
