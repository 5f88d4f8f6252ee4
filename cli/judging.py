"""What `run` and `audit` share: the baseline, the reports and the exit status."""

import signal
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.gate.plan import Plan
from mediaconform.conformance.reports import outputs, terminal, text
from mediaconform.conformance.reports.causes import add_causes
from mediaconform.conformance.reports.model import REPORT_VERSION, PortReport, Report, passes
from mediaconform.specs.capabilities import VERSION
from mediaconform.specs.documents import DocumentError

from .interrupts import INTERRUPTED, run_until_interrupted

if TYPE_CHECKING:
    from mediaconform.conformance.gate.baseline import Baseline

_Command = TypeVar("_Command", bound=Callable[..., Any])


def baseline_options(command: _Command) -> _Command:
    for option in (
        click.option(
            "--reason", metavar="TEXT", help="The reason for new entries. [default: what went wrong]"
        ),
        click.option(
            "--update-baseline", is_flag=True, help="Write the baseline: add failures, drop stale entries."
        ),
        click.option("--baseline", type=Path, metavar="FILE", help="The known failures, with their reasons."),
    ):
        command = option(command)
    return command


class Judging(ABC):
    def __init__(self, plan: Plan) -> None:
        self.notes: list[str] = []
        self.faults: list[str] = []  # what went wrong after the verdicts were in, which must not lose them
        self._plan = plan

    @abstractmethod
    async def run(self) -> None:
        """Gather the verdicts. A signal may cancel it."""

    @abstractmethod
    def conclude(self, interrupted: bool) -> Report:
        """The report of what has finished."""

    def run_and_exit(self, *, verbose: bool) -> NoReturn:
        plan = self._plan
        outputs.prepare(plan.outputs, inputs=[*plan.cases, *filter(None, (plan.baseline, plan.config))])
        if plan.baseline and plan.update_baseline:
            outputs.check_writable(plan.baseline)
        interrupted = run_until_interrupted(self.run())
        with _undisturbed():
            report = self.conclude(interrupted)
            faults = self.faults + outputs.write(plan.outputs, report)
        click.echo(
            "\n".join([*terminal.report_lines(report, verbose=verbose), *map(text.printable, self.notes)])
        )
        if faults:
            raise UsageError("\n".join(faults))
        sys.exit(INTERRUPTED if interrupted else 0 if passes(report) else 1)

    def _report(self, ports: list[PortReport], interrupted: bool) -> Report:
        for port in ports:
            add_causes(port)
        return {
            "reportVersion": REPORT_VERSION,
            "harnessVersion": VERSION,
            "interrupted": interrupted,
            "ports": ports,
        }

    def _hold_against(self, baseline: "Baseline", ports: list[PortReport], interrupted: bool) -> None:
        if self._plan.update_baseline and interrupted:
            self.notes.append(f"Baseline {baseline.file}: left as it was, since the run was interrupted.")
        elif self._plan.update_baseline:
            try:
                self.notes.append(baseline.update(ports, self._plan.cases, self._plan.reason))
            except (UsageError, DocumentError) as error:
                self.faults.append(str(error))
                return
        for port in ports:
            baseline.apply(port)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """A CI that cancels a job signals it twice, and the second must not cut the reports short."""
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
