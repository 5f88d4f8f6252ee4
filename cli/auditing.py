"""One audit, from its options to its report."""

import functools
import shlex
import time
from contextlib import nullcontext
from dataclasses import dataclass, replace

import click

from mediaconform.conformance.audit.auditor import Auditor, Limits
from mediaconform.conformance.audit.choosing import chosen_faults, possible_faults
from mediaconform.conformance.audit.findings import case_report
from mediaconform.conformance.audit.run import NO_FAULT, Run
from mediaconform.conformance.gate.baseline import Baseline
from mediaconform.conformance.gate.plan import Plan
from mediaconform.conformance.reports.model import FAILING, CaseReport, PortReport, Report
from mediaconform.conformance.reports.text import printable
from mediaconform.fake_server.simulation.provider import load_provider
from mediaconform.fake_server.tls import throwaway_authority

from .judging import Judging
from .progress import progress_bar


@dataclass(frozen=True)
class Words:
    """The options that `run` does not have, or that mean something else there."""

    provider: str
    deadline: float | None
    timeout: float | None
    to_the_end: bool
    http: bool


class Auditing(Judging):
    def __init__(self, plan: Plan, words: Words) -> None:
        super().__init__(plan)
        self._words = words
        self._launch = plan.entrants[0].launch
        self._provider = load_provider(words.provider)
        self._planned = [NO_FAULT]
        self._cases: dict[str, CaseReport] = {}
        self._still_going: list[str] = []
        self._other_hosts: set[str] = set()
        self._began = time.monotonic()

    async def run(self) -> None:
        plan, words = self._plan, self._words
        # A baseline has to name every harm of a run, and so no run may end at its first.
        limits = Limits(words.timeout, words.deadline, plan.jobs, words.to_the_end or plan.update_baseline)
        if plan.baseline:
            self._baseline = Baseline(
                plan.baseline, may_be_new=plan.update_baseline, provider=self._provider.name
            )
            limits = replace(
                limits, listed=functools.partial(self._baseline.listed_harms, self._launch.command)
            )
        with nullcontext() if words.http else throwaway_authority() as authority:
            auditor = Auditor(self._launch, self._provider, authority, limits)
            clean_run = await auditor.run_with_no_fault()
            self._add(clean_run)
            possible = possible_faults(clean_run.visits)
            if self._baseline:
                self._baseline.find_vanished_from([NO_FAULT, *map(str, possible)])
            faults = chosen_faults(possible, plan.select, plan.exclude, slow=plan.slow)
            self._planned += map(str, faults)
            steps = ", ".join(
                dict.fromkeys(visit.step for visit in clean_run.visits if visit.step != "other")
            )
            click.echo(
                f"The run with no fault took these steps: {steps}. Faults to play: {len(faults)}.", err=True
            )
            if not clean_run.outcome.files and any(job.files for job in clean_run.simulator.ledger):
                self.notes.append("No file was judged, since the program saves none in $MEDIACONFORM_OUT.")
            with progress_bar(printable(self._launch.command), len(faults)) as step:
                await auditor.sweep(faults, lambda run: step(self._add(run)))

    def _add(self, run: Run) -> bool:
        """True if the run failed."""
        rerun = self._rerun_command(run.id)
        case = self._cases[run.id] = case_report(run, self._launch.secrets, rerun, strict=self._plan.strict)
        self._other_hosts.update(run.other_hosts)
        if run.status is None and case["verdict"] == "warn":
            self._still_going.append(run.id)
        return case["verdict"] in FAILING

    def _rerun_command(self, id: str) -> str:
        words = self._words
        line = ["mediaconform", "audit", "--provider", words.provider, "-k", id]
        flags = {"--to-the-end": words.to_the_end, "--http": words.http, "--strict": self._plan.strict}
        line += [flag for flag, given in flags.items() if given]
        for flag, seconds in (("--deadline", words.deadline), ("--timeout", words.timeout)):
            line += [flag, f"{seconds:g}"] if seconds else []
        line += [word for name in self._launch.pass_env for word in ("--pass-env", name)]
        return shlex.join([*line, "--", *self._launch.argv])

    def conclude(self, interrupted: bool) -> Report:
        port: PortReport = {
            "name": self._launch.command,
            "command": self._launch.command,
            "capabilities": [self._provider.name],
            "durationMs": round((time.monotonic() - self._began) * 1000),
            "cases": [self._cases[id] for id in self._planned if id in self._cases],
        }
        if self._plan.selection:
            port["selection"] = self._plan.selection
        if unfinished := len(self._planned) - len(self._cases):
            port["unfinished"] = unfinished
        if self._still_going:
            self.notes.append(
                f"Not judged, as it was still going at the time limit: {', '.join(sorted(self._still_going))}."
                " Give --deadline if the program should have given up by then."
            )
        if self._other_hosts:
            self.notes.append(
                f"It also asked for {', '.join(sorted(self._other_hosts))}. Nothing was forwarded."
            )
        return self._report([port], interrupted)
