import compileall
import hashlib
import json
import random
import shelve
from collections import Counter
from pathlib import Path
from typing import Any

import click
import uvloop
from rich.console import Console
from rich.table import Table

from mediaconform.conformance.casefile.case import Case
from mediaconform.conformance.casefile.loading import load_with_sweep
from mediaconform.conformance.casefile.selecting import select
from mediaconform.conformance.errors import UsageError

from .bench import Bench
from .forking import scratch_folder
from .mutants import Mutant, mutants_of
from .subject import ROOT, SOURCES, layer_of

CORE_FLOOR = 0.8  # a little under the score in docs/measurements.md
ADAPTERS = {"core": "mediaconform.reference.adapter.core", "layers": "mediaconform.reference.adapter"}

Record = dict[str, Any]


@click.command()
@click.argument("part", type=click.Choice(["core", "layers"]), default="core")
@click.option("-k", "text", default="", help="Only mutants whose FILE:LINE: holds this text.")
@click.option("--sample", type=click.IntRange(1), help="Only so many mutants, drawn at random.")
@click.option("--seed", default=1, show_default=True, help="The seed of the sample.")
@click.option("--no-skip", is_flag=True, help="Also run the mutants that a rule skips.")
@click.option(
    "--resume", is_flag=True, help="Keep earlier kills. A survivor meets only the cases that it has not met."
)
@click.option("--cases", "patterns", multiple=True, help="Only these cases, as `run -k` names them.")
@click.option("--limit", type=click.IntRange(1), help="A mutant meets only so many cases, the likeliest.")
def main(
    part: str,
    text: str,
    sample: int | None,
    seed: int,
    no_skip: bool,
    resume: bool,
    patterns: tuple[str, ...],
    limit: int | None,
) -> None:
    """Score the core by the `core` and `clock` cases, or the other layers by all cases."""
    mutants = _mutants(part, text)
    if sample and sample < len(mutants):
        drawn = set(random.Random(seed).sample(list(mutants), sample))
        mutants = {key: mutant for key, mutant in mutants.items() if key in drawn}
    to_run = {key: mutant for key, mutant in mutants.items() if no_skip or not mutant.skipped_as}
    compileall.compile_dir(ROOT, quiet=1)  # a mutant may not write there, and would compile each file again
    with scratch_folder() as scratch:
        bench = Bench(ADAPTERS[part], _cases(part, patterns), scratch, limit)
        verdicts = uvloop.run(_judge_all(bench, to_run, _journal_of(part), resume=resume))
    score = _report([(mutant, verdicts.get(key, "not run")) for key, mutant in mutants.items()])
    if part == "core" and not (text or sample or patterns or limit) and score < CORE_FLOOR:
        raise click.ClickException(f"the core's score is under {CORE_FLOOR:.0%}. Read the survivors above.")


def _files(part: str) -> list[str]:
    return [file for file in SOURCES if (layer_of(file) == "core") == (part == "core")]


def _mutants(part: str, text: str) -> dict[str, Mutant]:
    mutants = {
        f"{file}#{number}": mutant
        for file in _files(part)
        for number, mutant in enumerate(mutants_of(file, SOURCES[file]))
        if text in f"{file}:{mutant.line}:"
    }
    if not mutants:
        raise click.UsageError(f"-k {text!r} matches no mutant of the {part}.")
    return mutants


def _cases(part: str, patterns: tuple[str, ...]) -> list[Case]:
    try:
        cases = select(load_with_sweep(), patterns)
    except UsageError as error:
        raise click.UsageError(str(error)) from None
    quick = [case for case in cases if not (case.slow or case.real_time)]
    return [case for case in quick if part != "core" or set(case.needs) <= {"core", "clock"}]


async def _judge_all(
    bench: Bench, mutants: dict[str, Mutant], journal: Path, *, resume: bool
) -> dict[str, str]:
    with shelve.open(f"{journal}.lines", "c" if resume else "n") as known:
        await bench.trace(known)
    earlier = map(json.loads, journal.read_text().splitlines() if resume else [])
    records: dict[str, Record] = {record["key"]: record for record in earlier}
    with journal.open("a", buffering=1) as out:
        for key, mutant in mutants.items():
            record = records.get(key, {"verdict": "survived", "passed": []})
            if record["verdict"] == "survived":
                outcome = await bench.judge(mutant.file, mutant.line, mutant.source, set(record["passed"]))
                passed = [] if outcome.killer else record["passed"] + outcome.passed
                records[key] = {
                    "key": key,
                    "verdict": outcome.verdict,
                    "by": outcome.killer,
                    "passed": passed,
                }
                print(json.dumps(records[key]), file=out)
                if not outcome.killer:
                    click.echo(f"{mutant.file}:{mutant.line}: {mutant.change}  ({len(passed)} cases)")
            else:
                bench.note_killer(record["by"])
    return {key: record["verdict"] for key, record in records.items()}


def _journal_of(part: str) -> Path:
    """Each version of the source has its own."""
    sources = [SOURCES[file] for file in (_files(part) if part == "core" else SOURCES)]
    digest = hashlib.sha256("".join(sources).encode()).hexdigest()[:12]
    journal = Path(".mediaconform", "mutation", f"{part}-{digest}.jsonl")
    journal.parent.mkdir(parents=True, exist_ok=True)
    journal.touch()
    return journal


def _report(results: list[tuple[Mutant, str]]) -> float:
    table = Table(
        "Code", "Mutants", "Skipped", "fail", "error", "Survived", "Killed", "Before skips", box=None
    )
    layers = sorted({layer_of(mutant.file) for mutant, _ in results})
    for name in [*layers, "all"] if len(layers) > 1 else layers:
        own = [(mutant, verdict) for mutant, verdict in results if name in (layer_of(mutant.file), "all")]
        counted = Counter(verdict for mutant, verdict in own if not mutant.skipped_as)
        score = (counted["fail"] + counted["error"]) / (counted.total() or 1)
        before_skips = sum(verdict in ("fail", "error") for _, verdict in own) / len(own)
        counts = len(own), len(own) - counted.total(), counted["fail"], counted["error"], counted["survived"]
        table.add_row(name, *map(str, counts), f"{score:.1%}", f"{before_skips:.1%}")
    Console().print(table)
    return score


if __name__ == "__main__":
    main()
