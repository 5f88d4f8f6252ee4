"""`mediaconform export`."""

from pathlib import Path

import click

from mediaconform.conformance.authoring import exporting
from mediaconform.conformance.authoring.generated_files import write_generated
from mediaconform.conformance.casefile.loading import EXPORT_MARK, load_cases, load_with_sweep
from mediaconform.conformance.casefile.selecting import select
from mediaconform.conformance.gate.plan import check_capabilities, settings_in_config
from mediaconform.specs.capabilities import NEEDS

from .config_options import config_options


@click.command("export")
@click.option("--capability", "capabilities", multiple=True, metavar="NAME",
              help="With those that it needs. [default: core]")  # fmt: skip
@click.option(
    "--pin", is_flag=True, help="All that `run` would play, with the sweep, to give to `run --cases`."
)
@click.option(
    "--cases", "paths", multiple=True, type=Path, help="A case file or folder. [default: the bundled cases]"
)
@click.option("-k", "patterns", multiple=True, metavar="GLOB", help="Only cases with this id or requirement.")
@click.option("-o", "--out", type=Path, default="cases.json", show_default=True, metavar="FILE",
              help="Where to write. - is standard output.")  # fmt: skip
@config_options
def command(
    capabilities: tuple[str, ...],
    pin: bool,
    paths: tuple[Path, ...],
    patterns: tuple[str, ...],
    out: Path,
    config: Path | None,
    no_config: bool,
) -> None:
    """Write the cases as one self-contained file, for a port that replays them in its own tests.

    --capability, --cases and -k can be repeated. An earlier export is replaced, and no other file is.
    """
    settings_in_config(config, ignored=no_config)
    check_capabilities(capabilities)
    cases = select(load_with_sweep(paths) if pin else load_cases(paths), patterns)
    document = exporting.exported(cases, capabilities or (list(NEEDS) if pin else ["core"]), former_ids=pin)
    if str(out) == "-":
        click.echo(exporting.as_text(document), nl=False)
        return
    write_generated(out, exporting.as_text(document), EXPORT_MARK)
    click.echo(f"Wrote {out}: {exporting.summary(document)}")
