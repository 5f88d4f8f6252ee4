"""One run of the gate: every port through the chosen cases, with what is finished always at hand."""

import asyncio
import gc
import importlib
import sys
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from mediaconform.conformance.casefile.case import Case
from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.gate import last_failures
from mediaconform.conformance.gate.plan import Entrant, Plan
from mediaconform.conformance.reports.model import (
    FAILING,
    CaseReport,
    PortReport,
    Report,
    Shards,
    capability_of,
    unique_name,
)
from mediaconform.conformance.reports.text import counted, printable
from mediaconform.conformance.runner.pool import Port
from mediaconform.specs import own_specs

from .judging import Judging
from .progress import progress_bar

if TYPE_CHECKING:
    from mediaconform.conformance.gate.baseline import Baseline


@dataclass(frozen=True)
class _Assignment:
    """A port, the cases that it is to run, and its report so far."""

    entrant: Entrant
    port: Port
    cases: list[Case]
    report: PortReport


async def _greet(port: Port) -> None:
    """A compiler may need a minute, but a person at a terminal should not sit through it unwarned."""
    hint = f"Waiting for `{printable(port.launch.command)}` to answer hello. Does it flush each line?"

    def remind() -> None:
        if sys.stderr.isatty():
            click.echo(hint, err=True)

    reminder = asyncio.get_running_loop().call_later(5, remind)
    try:
        await port.greet()
    finally:
        reminder.cancel()


class Session(Judging):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._shards: Shards | None = None
        self._assignments: list[_Assignment] = []
        self._stopped = False
        self._slow_cases: list[Case] = []  # that were left out
        self._baseline: Baseline | None = None

    async def run(self) -> None:
        async with AsyncExitStack() as stack:
            # The adapters start first, so that they load while we do.
            ports = [
                await stack.enter_async_context(
                    Port(entrant.launch, self._plan.jobs, strict=self._plan.strict)
                )
                for entrant in self._plan.entrants
            ]
            cases = self._chosen_cases()
            # It needs aiohttp, which is slow to import, so that is done while the adapters start.
            importlib.import_module("mediaconform.conformance.runner.case_run")
            gc.freeze()  # the cases live to the end, and searching them for garbage would slow every one
            for port in ports:
                await _greet(port)
            self._assign(ports, cases)
            for assignment in self._assignments:
                if not self._stopped:
                    await self._judge(assignment)

    def _chosen_cases(self) -> list[Case]:
        from mediaconform.conformance.casefile.faces import with_usual_faces
        from mediaconform.conformance.casefile.loading import load_with_sweep
        from mediaconform.conformance.casefile.selecting import faults_named_by, select

        plan = self._plan
        loaded = load_with_sweep(plan.cases, patterns=() if plan.exclude else plan.select)
        if plan.baseline:
            from mediaconform.conformance.gate.baseline import Baseline

            self._baseline = Baseline(plan.baseline, may_be_new=plan.update_baseline)
            self._baseline.find_vanished(loaded, plan.config_cases)
        selected = select(loaded if plan.slow else with_usual_faces(loaded), plan.select, plan.exclude)
        if plan.capabilities:
            selected = [case for case in selected if capability_of(case.id, case.needs) in plan.capabilities]
        if not selected:
            raise UsageError(f"{self._plan.selection} leaves no case to run. Choose more.")
        trials = [case for case in loaded if case.simulation]
        named = faults_named_by(trials, plan.select, lambda id: id.rpartition("/")[0])
        chosen = [case for case in selected if plan.slow or not case.slow or case.id in named]
        if not chosen:
            raise UsageError("only slow cases were chosen. Add --slow to run them.")
        self._slow_cases = [case for case in selected if case.slow and not (plan.slow or case.id in named)]
        if plan.shard:
            self._shards = plan.shard.label(chosen)
            return plan.shard.take(chosen)
        return chosen

    def _assign(self, ports: list[Port], cases: list[Case]) -> None:
        recalled = last_failures.recall() if self._plan.last_failed else {}
        failed = [
            [case for case in cases if case.id in recalled.get(port.launch.command, ())] for port in ports
        ]
        narrowed = any(failed)
        if self._plan.last_failed and not narrowed:
            self.notes.append("No failure of these cases was remembered here, so none was left out.")
        selection = f"{self._plan.selection} --last-failed".strip() if narrowed else self._plan.selection
        config = self._plan.config
        if not self._plan.names_a_port:
            why = (
                f"{config} has no [[port]]"
                if config
                else "No port was named, by --adapter or a mediaconform.toml"
            )
            self.notes.append(f"{why}, so it is the reference that was judged.")
        elif config and config.parts[0] == "..":
            self.notes.append(f"The settings are those of {config}.")
        names: list[str] = []
        for entrant, port, own in zip(self._plan.entrants, ports, failed, strict=True):
            names.append(unique_name(port.identity.name, names))
            if own or not narrowed:
                report = self._blank_report(names[-1], entrant, port, selection)
                self._assignments.append(_Assignment(entrant, port, own or cases, report))

    def _blank_report(self, name: str, entrant: Entrant, port: Port, selection: str) -> PortReport:
        declared = list(port.identity.capabilities)
        report: PortReport = {
            "name": name,
            "version": port.identity.version,
            "capabilities": declared,
            "cases": [],
        }
        if entrant.command:
            report["command"] = entrant.command
        if selection:
            report["selection"] = selection
        if self._shards:
            report["shards"] = self._shards
        if missing := [capability for capability in entrant.required if capability not in declared]:
            report["missingCapabilities"] = missing
        if slow := sum(map(port.supports, self._slow_cases)):
            report["notes"] = [f"Not judged without --slow: {counted(slow, 'case')}."]
        return report

    async def _judge(self, assignment: _Assignment) -> None:
        report, started = assignment.report, time.monotonic()
        with progress_bar(printable(report["name"]), len(assignment.cases)) as step:

            def on_verdict(case: CaseReport) -> bool:
                if "failure" in case:
                    case["rerun"] = self._plan.rerun_command(assignment.entrant, case["id"])
                report["cases"].append(case)
                report["durationMs"] = round((time.monotonic() - started) * 1000)
                is_news = case["verdict"] in FAILING and not self._will_be_known(report, case)
                step(is_news)
                self._stopped |= is_news and self._plan.fail_fast
                return self._stopped

            await assignment.port.judge(assignment.cases, on_verdict)
        if assignment.port.seems_cut_off:
            report.setdefault("notes", []).append(
                f"No request of {report['name']} reached the fake server, which listens on this machine's "
                "127.0.0.1. If the adapter runs in a container, give it the host's network (--network host). "
                "If it has a proxy of its own, exempt 127.0.0.1."
            )

    def _will_be_known(self, port: PortReport, case: CaseReport) -> bool:
        if self._plan.update_baseline:
            return case["verdict"] == "fail"
        return self._baseline is not None and self._baseline.excuses(port, case)

    def conclude(self, interrupted: bool) -> Report:
        """Hold the verdicts against the baseline, and remember the failures."""
        for each in self._assignments:
            order = {case.id: index for index, case in enumerate(each.cases)}
            each.report["cases"].sort(key=lambda case: order[case["id"]])
            if unfinished := len(each.cases) - len(each.report["cases"]):
                each.report["unfinished"] = unfinished
        ports = [each.report for each in self._assignments]
        if baseline := self._baseline:
            self._hold_against(baseline, ports, interrupted)
            if ports and (others := baseline.other_ports(ports)):
                self.notes.append(
                    f"Baseline {baseline.file}: not checked for {', '.join(others)}, not in this run."
                )
        report = self._report(ports, interrupted)
        last_failures.remember({each.port.launch.command: each.report for each in self._assignments})
        if rules := own_specs.rules_as_json():
            report["rules"] = rules
        return report
