"""`mediaconform fuzz`."""

import math
import secrets
import shlex
import sys
import tempfile
import time
from pathlib import Path

import click

from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.fuzz.comparing import load
from mediaconform.conformance.fuzz.generate.drafts import GENERATED
from mediaconform.conformance.fuzz.hunt import Hunt, Limits
from mediaconform.conformance.fuzz.writing import write_case
from mediaconform.conformance.gate.shards import Shard
from mediaconform.conformance.reports import text
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.pool import case_report

from .interrupts import INTERRUPTED, run_until_interrupted


@click.command("fuzz")
@click.option("--adapter", required=True, metavar="CMD", help="The port's adapter.")
@click.option("--seed", type=int, help="The same seed gives the same examples. [default: a random one]")
@click.option("--seconds", type=click.FloatRange(0, min_open=True), default=60, show_default=True,
              help="The limit for the whole run, shrinking included.")  # fmt: skip
@click.option(
    "--examples", type=click.IntRange(1, 10**12), metavar="N", help="Stop after this many examples."
)
@click.option("--shard", default="1/1", metavar="N/TOTAL", help="Run one share of the seed's examples.")
@click.option("--out", type=Path, default="fuzz-cases", show_default=True, metavar="FOLDER",
              help="Where a difference is written as a case.")  # fmt: skip
@click.option("--pass-env", multiple=True, metavar="NAME", help="Let the adapter see this variable.")
@click.option("--timeout", type=click.FloatRange(0.1, 86400), default=10, show_default=True, metavar="SECONDS",
              help="Silence after which an adapter counts as hung.")  # fmt: skip
def command(
    adapter: str,
    seed: int | None,
    seconds: float,
    examples: int | None,
    shard: str,
    out: Path,
    pass_env: tuple[str, ...],
    timeout: float,
) -> None:
    """Compare a port with the reference on generated cases. The first difference is shrunk and saved."""
    started = time.monotonic()
    if not math.isfinite(seconds + timeout):
        raise UsageError("--seconds and --timeout must be numbers. Give seconds, such as 30.")
    launch, share = Launch.of(adapter, pass_env, timeout), Shard.parse(shard)
    _check_folder(out)
    if seed is None:
        seed = secrets.randbelow(10**9)
    click.echo(f"Seed {seed}. To get the same examples again, add --seed {seed}")

    hunt = Hunt(launch, seed, Limits(started, seconds, examples, share), click.echo)
    interrupted = run_until_interrupted(hunt.run())

    for fault in hunt.reference_faults[:5]:
        click.echo(text.printable(f"Skipped, as the reference is at fault (please report it): {fault}"))
    if hunt.difference:
        words = [word for name in pass_env for word in ("--pass-env", name)]
        words += ["--timeout", f"{timeout:g}"] if timeout != 10 else []
        _show_difference(hunt, seed, out, ["--adapter", adapter, *words])
    elif hunt.judged:
        click.echo(
            f"{_port(hunt)}: no difference in {hunt.judged} examples, in {time.monotonic() - started:.1f} s"
        )
    elif not interrupted:
        raise UsageError(
            f"no example was judged in {seconds:g} s. Give more --seconds, or try the adapter with run."
        )
    if interrupted:
        click.echo("Interrupted.")
    sys.exit(INTERRUPTED if interrupted else 1 if hunt.difference else 0)


def _check_folder(out: Path) -> None:
    """Before the search, so that no finding is lost to it. The folder is made only for a finding."""
    try:
        nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise UsageError(
            f"--out {out}: cannot write there ({error.strerror}). Choose another folder."
        ) from None


def _port(hunt: Hunt) -> str:
    assert hunt.identity
    covered = ", ".join(name for name in GENERATED if name in hunt.identity.capabilities)
    return text.printable(f"{hunt.identity.name} ({covered})")


def _show_difference(hunt: Hunt, seed: int, out: Path, words: list[str]) -> None:
    assert hunt.difference and hunt.identity
    entry = hunt.difference.entry
    note = f"Shrunk from example {hunt.number} of seed {seed}. The expectations are what the reference does."
    report = case_report(load(entry), hunt.difference.run, strict=True) | {"note": note}
    try:
        file = write_case(entry, note, out)
        name = file.name.partition(".")[0]
        rerun = ["mediaconform", "run", "--no-config", *words, "--cases", str(file)]
        report |= {"id": f"{name}/{name}", "rerun": shlex.join(rerun)}
    finally:
        click.echo("\n".join(["", *text.failure_lines(report, hunt.identity.name)]))
    if not hunt.is_confirmed:
        click.echo("It was not seen again in a new adapter: time ran out, or it depends on earlier calls.")
    click.echo(f"{_port(hunt)}: differs from the reference. The case is in {text.printable(str(file))}")
