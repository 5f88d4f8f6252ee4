"""The command: python -m mutation."""

import os
import random
import tempfile
from contextlib import closing
from pathlib import Path

import click

from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.conformance.errors import UsageError
from mediaconform.specs.documents import DocumentError

from . import survivors
from .campaign import Campaign
from .mutants import Mutant, digest, layer_of
from .store import Store
from .subject import Subject
from .table import CORE, score_table

_KEPT = Path(".mediaconform", "mutation")
_LISTED_LIMIT = 40  # cases for a listed survivor. To stop early can only lower the score.
_COUNT = click.IntRange(min=1)


@click.command()
@click.option(
    "--layer", "layers", multiple=True, help="A folder of reference/, or `engine` for its top level."
)
@click.option("--cases", "paths", multiple=True, type=Path, help="Score these cases, by default on the core.")
@click.option("-k", "text", default="", help="Only the mutants whose name holds this text.")
@click.option("--sample", type=_COUNT, help="Only this many mutants, drawn by --seed.")
@click.option("--seed", default="0", show_default=True)
@click.option("--limit", type=_COUNT, help="Try at most this many cases a mutant: a quick lower bound.")
@click.option("--thorough", is_flag=True, help="Try even a listed survivor on every case that reaches it.")
@click.option(
    "--jobs", type=_COUNT, default=len(os.sched_getaffinity(0)) + 1, help="By default, the cores and one."
)
@click.option("--store", "kept", type=Path, default=_KEPT, show_default=True, help="Where results are kept.")
def main(
    layers: tuple[str, ...],
    paths: tuple[Path, ...],
    text: str,
    sample: int | None,
    seed: str,
    limit: int | None,
    thorough: bool,
    jobs: int,
    kept: Path,
) -> None:
    """Mutate the reference, and judge each mutant by the cases alone. Exits with 1 on an unlisted survivor."""
    store = Store(kept / f"{digest(*(str(path.resolve()) for path in paths)) if paths else 'bundled'}.json")

    def limit_of(mutant: Mutant) -> int | None:
        is_listed = not (paths or thorough or survivors.unlisted([mutant], excuses))
        return _LISTED_LIMIT if is_listed else limit

    try:
        excuses, cases = survivors.read_excuses(), load_cases(paths)
        with tempfile.TemporaryDirectory(prefix="mutation-", ignore_cleanup_errors=True) as scratch:
            subject = Subject(Path(scratch))
            if unknown := set(layers) - set(subject.layers):
                raise UsageError(f"there is no layer {min(unknown)!r}. Use: {', '.join(subject.layers)}")
            chosen = layers or ([CORE] if paths else subject.layers)
            with closing(Campaign(subject, cases, store, Path(scratch), jobs)) as campaign:
                mutants = [mutant for mutant in campaign.mutants(chosen) if text in mutant.name]
                if not mutants:
                    raise UsageError(f"no mutant's name holds {text!r}.")
                verdicts = campaign.judge(_drawn(mutants, sample, seed) if sample else mutants, limit_of)
    except (UsageError, DocumentError) as error:
        raise click.UsageError(str(error)) from None
    alive = [mutant for mutant, verdict in verdicts.items() if verdict == "pass"]
    unlisted = None if paths else survivors.unlisted(alive, excuses)
    for mutant in unlisted or ():
        click.echo(f"unlisted, line {mutant.line:>3}:  {mutant.name}")
    for mutant in () if paths else verdicts:
        if verdicts[mutant] != "pass" and not survivors.unlisted([mutant], excuses):
            click.echo(f"listed, but killed:  {mutant.name}")
    if not (paths or sample or text):
        for excuse in survivors.unused(alive, excuses):
            if layer_of(excuse.text.split()[0]) in chosen:
                click.echo(f"listed, but no such survivor:  {excuse.text}")
    click.echo(score_table(verdicts, unlisted))
    if limit:
        click.echo("With --limit, these scores are lower bounds.")
    if unlisted:
        raise SystemExit(
            f"Kill each unlisted survivor with a case, or give its reason in mutation/{survivors.LISTS.name}/."
        )


def _drawn(mutants: list[Mutant], count: int, seed: str) -> list[Mutant]:
    drawn = set(random.Random(seed).sample(mutants, min(count, len(mutants))))
    return [mutant for mutant in mutants if mutant in drawn]


if __name__ == "__main__":
    main()
