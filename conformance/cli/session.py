"""One run of the gate: every port through the chosen cases, with what is finished always at hand."""

import gc
import shlex
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

import click

from mediaconform.specs.capabilities import VERSION

from ..casefile.case import Case
from ..errors import UsageError
from ..reports import text
from ..reports.model import REPORT_VERSION, CaseReport, PortReport, Report
from ..runner.launch import REFERENCE, Launch
from ..runner.pool import Port
from .progress import progress_bar

_EXPLAINED_FAILURES = 20


@dataclass(frozen=True)
class Plan:
    launches: Sequence[Launch]
    paths: Sequence[Path] = ()
    patterns: Sequence[str] = ()
    jobs: int | None = None
    slow: bool = False


class Session:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._cases: list[Case] = []
        self._ports: list[PortReport] = []

    async def run(self) -> None:
        async with AsyncExitStack() as stack:
            # The adapters start first, so that they load while we do.
            ports = [
                await stack.enter_async_context(Port(each, self._plan.jobs)) for each in self._plan.launches
            ]
            gc.disable()  # what we load now lives to the end, so collecting would only cost time
            self._cases = self._chosen_cases()
            from ..runner import trial  # noqa: F401

            gc.freeze()
            gc.enable()
            for port in ports:
                await port.greet()
            for port in ports:
                await self._judge(port)

    def _chosen_cases(self) -> list[Case]:
        from ..casefile.loading import load_cases, select

        matched = select(load_cases(self._plan.paths), self._plan.patterns)
        chosen = [case for case in matched if self._plan.slow or not case.slow]
        if not chosen:
            raise UsageError("only slow cases were chosen. Add --slow to run them.")
        return chosen

    async def _judge(self, port: Port) -> None:
        identity, started = port.identity, time.monotonic()
        taken = [report["name"] for report in self._ports]
        report: PortReport = {
            "name": f"{identity.name} ({len(taken) + 1})" if identity.name in taken else identity.name,
            "version": identity.version,
            "capabilities": list(identity.capabilities),
            "cases": [],
        }
        if port.launch.argv != REFERENCE:
            report["command"] = port.launch.command
        self._ports.append(report)
        with progress_bar(text.printable(report["name"]), len(self._cases)) as step:

            def on_verdict(case: CaseReport) -> None:
                if "failure" in case:
                    case["rerun"] = self._rerun_command(port.launch, case["id"])
                report["cases"].append(case)
                report["durationMs"] = round((time.monotonic() - started) * 1000)
                step("failure" in case)

            await port.judge(self._cases, on_verdict)

    def _rerun_command(self, launch: Launch, case_id: str) -> str:
        words = ["mediaconform", "run"]
        words += ["--adapter", launch.command] if launch.argv != REFERENCE else []
        words += [word for path in self._plan.paths for word in ("--cases", str(path))]
        words += [word for name in launch.pass_env for word in ("--pass-env", name)]
        words += ["--slow"] if self._plan.slow else []
        return shlex.join([*words, "-k", case_id])

    def report(self, interrupted: bool) -> Report:
        """In the order of the cases, whichever finished first."""
        order = {case.id: index for index, case in enumerate(self._cases)}
        for port in self._ports:
            port["cases"].sort(key=lambda case: order[case["id"]])
        return {
            "reportVersion": REPORT_VERSION,
            "harnessVersion": VERSION,
            "interrupted": interrupted,
            "ports": self._ports,
        }

    def show(self, report: Report) -> None:
        for port in report["ports"]:
            failed = [case for case in port["cases"] if case["verdict"] in ("fail", "error")]
            for case in failed[:_EXPLAINED_FAILURES]:
                click.echo("\n".join(text.failure_lines(case, port["name"])))
            for case in failed[_EXPLAINED_FAILURES:]:
                problem = case["failure"]["problems"][0]
                line = f"{case['verdict'].upper()} {case['id']}: {problem['where']} {problem['message']}"
                click.echo(text.printable(line))
            if len(failed) > _EXPLAINED_FAILURES:
                click.echo("Choose any of these with -k to see it in full.\n")
        for port in report["ports"]:
            click.echo(text.summary_line(port))
        if report.get("interrupted"):
            click.echo("Interrupted: the cases that had not finished have no verdict.")
