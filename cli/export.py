"""`mediaconform export`."""

from pathlib import Path

import click

from mediaconform.conformance.authoring import exporting
from mediaconform.conformance.authoring.generated_files import write_generated
from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.conformance.casefile.selecting import select
from mediaconform.specs.capabilities import NEEDS


@click.command("export")
@click.option("--capability", "capabilities", multiple=True, default=["core"], type=click.Choice(list(NEEDS)),
              metavar="NAME", help="With those that it needs. [default: core]")  # fmt: skip
@click.option(
    "--cases", "paths", multiple=True, type=Path, help="A case file or folder. [default: the bundled cases]"
)
@click.option("-k", "patterns", multiple=True, metavar="GLOB", help="Only cases with this id or requirement.")
@click.option("-o", "--out", type=Path, default="cases.json", show_default=True, metavar="FILE",
              help="Where to write. - is standard output.")  # fmt: skip
def command(
    capabilities: tuple[str, ...], paths: tuple[Path, ...], patterns: tuple[str, ...], out: Path
) -> None:
    """Write the cases as one self-contained file, for a port that replays them in its own tests.

    --capability, --cases and -k can be repeated. An earlier export is replaced, and no other file is.
    """
    document = exporting.exported(select(load_cases(paths), patterns), capabilities)
    if str(out) == "-":
        click.echo(exporting.as_text(document), nl=False)
        return
    write_generated(out, exporting.as_text(document), exporting.MARK)
    click.echo(f"Wrote {out}: {exporting.summary(document)}")
