"""Shows a rule or a case, and what each port does with it."""

import asyncio
import difflib
import shutil
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mediaconform.specs.requirements import Requirement, requirements

from ..casefile.call import OUTCOMES
from ..casefile.case import Case
from ..casefile.selecting import select
from ..errors import UsageError
from ..reports.text import clipped, printable
from ..runner.launch import Launch
from ..runner.pool import Port
from .side_by_side import Cell, compact, is_draft, rows

if TYPE_CHECKING:
    from ..runner.case_run import CaseRun

_WIDTH_IN_A_PIPE = 140
_SHOWN_CHARACTERS = 1200


@dataclass(frozen=True)
class Subject:
    rule: Requirement | None
    cases: list[Case]
    found: Sequence[Requirement] = ()  # by words of their text

    @classmethod
    def find(cls, target: str, cases: Sequence[Case]) -> "Subject":
        if rule := requirements().get(target.upper()):
            return cls(rule, [case for case in cases if rule.id in case.requirements])
        try:
            return cls(None, select(cases, [target]))
        except UsageError:
            words = target.lower().split()
            if found := [
                rule for rule in requirements().values() if all(word in rule.text.lower() for word in words)
            ]:
                return cls(None, [], found)
            names = [*requirements(), *(case.id for case in cases)]
            close = difflib.get_close_matches(target, names, 3, 0.4) or ["ID-3", cases[0].id]
            raise UsageError(
                f"{target!r} is no requirement, matches no case, and is in no rule's text. "
                f"Give one such as {', '.join(close)}."
            ) from None


async def explain(subject: Subject, launches: Sequence[Launch], *, slow: bool) -> None:
    console = Console(width=shutil.get_terminal_size((_WIDTH_IN_A_PIPE, 24)).columns, highlight=False)
    if subject.rule:
        _show_rule(console, subject.rule, subject.cases)
    for rule in subject.found:
        console.print(
            Text.assemble((rule.id, "bold"), f" ({rule.level}, {rule.document}): {printable(rule.text)}\n")
        )
    if not subject.cases:
        return
    async with AsyncExitStack() as stack:
        ports = [await stack.enter_async_context(Port(launch, jobs=1)) for launch in launches]
        names = [(await port.greet()).name for port in ports]
        for case in subject.cases:
            _show_case(console, case, subject.rule)
            if case.slow and not (slow or case.simulation):
                console.print("  It takes many real seconds. Add --slow to run it.\n")
            else:
                runs = await asyncio.gather(*(_try(port, case) for port in ports))
                console.print(_table(case, names, runs), "")


async def _try(port: Port, case: Case) -> "CaseRun | None":
    return await port.try_case(case, observe_all=True) if port.supports(case) else None


def _show_rule(console: Console, rule: Requirement, cases: Sequence[Case]) -> None:
    console.print(Text.assemble((rule.id, "bold"), f" ({rule.document}): {rule.text}\n"))
    if not rule.capability and not cases:
        console.print("This is a rule of the harness, which its own tests pin. No case cites it.")
    else:
        console.print(f"Cases that cite it: {len(cases) or 'none'}")
        console.print(Text("".join(f"  {printable(case.id)}\n" for case in cases)))


def _show_case(console: Console, case: Case, shown_rule: Requirement | None) -> None:
    origin = (
        ("provider", Path(case.simulation.provider).stem) if case.simulation else ("file", str(case.file))
    )
    facts = [origin, ("needs", ", ".join(case.needs))]
    for id in case.requirements:
        known = requirements().get(id)
        facts += [(id, known.text if known else "")] if known is not shown_rule or not known else []
    facts += [(label, text) for label, text in (("note", case.note), ("source", case.source)) if text]
    facts += [("style", clipped(compact(style), _SHOWN_CHARACTERS)) for style in case.styles]
    for call in case.calls:
        given = {key: call[key] for key in ("args", "env", "options", "input") if call.get(key)}
        facts.append(("call", clipped(f"{call.get('verb', call['op'])} {compact(given)}", _SHOWN_CHARACTERS)))
        facts += [
            ("expects", clipped(f"{key} {compact(value)}", _SHOWN_CHARACTERS))
            for key, value in call.items()
            if key in OUTCOMES or key.startswith("expect")
        ]
    if is_draft(case):
        facts.append(
            ("draft", "It has no expected outcome. Write one from the spec, not from what a port did.")
        )
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in facts:
        grid.add_row(Text(printable(label)), Text(printable(text)))
    console.print(Text(printable(case.id), "bold"))
    console.print(Padding(grid, (0, 0, 0, 2), expand=False))


def _table(case: Case, names: Sequence[str], runs: Sequence["CaseRun | None"]) -> Table:
    table = Table(box=box.SQUARE, show_lines=True, expand=True)
    table.add_column(no_wrap=True)
    for name in names:
        table.add_column(Text(printable(name)), overflow="fold", ratio=1)
    for row in rows(case, runs):
        label = Text(f"{row.label}\n≠ differs", "bold yellow") if row.differs else Text(row.label)
        table.add_row(label, *map(_cell_text, row.cells))
    return table


def _cell_text(cell: Cell | None) -> Text:
    if cell is None:
        return Text("not run", "dim")
    text = Text("\n".join(clipped(line, _SHOWN_CHARACTERS) for line in cell.lines))
    return text.append(f"\n{clipped(cell.aside)}", "dim") if cell.aside else text
