"""The audits of one command line, from their options to their report."""

import functools
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import click

from mediaconform.audit.auditor import Auditor
from mediaconform.audit.findings import case_report, when_it_was_stopped
from mediaconform.audit.plan import Audit
from mediaconform.audit.run import Run
from mediaconform.audit.troubles import NO_FAULT, chosen_troubles, possible_troubles
from mediaconform.conformance.gate.baseline import Baseline
from mediaconform.conformance.gate.plan import Plan, selection_of
from mediaconform.conformance.reports.model import FAILING, CaseReport, PortReport, Report, unique_name
from mediaconform.conformance.reports.text import printable

from .judging import Judging
from .progress import progress_bar

_NAMED_RUNS = 6


@dataclass
class _Audited:
    """One audit, with what is finished always at hand."""

    audit: Audit
    report: PortReport
    baseline: Baseline | None = None
    planned: list[str] = field(default_factory=lambda: [NO_FAULT.id])
    cases: dict[str, CaseReport] = field(default_factory=dict)
    still_going: dict[str, str] = field(default_factory=dict)  # when each was stopped
    other_hosts: set[str] = field(default_factory=set)
    began: float = field(default_factory=time.monotonic)

    def add(self, run: Run) -> bool:
        """True if the run failed."""
        rerun, providers = self.audit.rerun_command(run.id), self.report["capabilities"]
        case = self.cases[run.id] = case_report(run, providers, rerun, strict=self.audit.strict)
        self.other_hosts.update(map(run.secrets.hide, run.world.other_hosts))
        if run.is_undecided and case["verdict"] == "warn":
            self.still_going[run.id] = when_it_was_stopped(run)
        self.report["durationMs"] = round((time.monotonic() - self.began) * 1000)
        return case["verdict"] in FAILING


class Auditing(Judging):
    def __init__(self, plan: Plan, audits: Sequence[Audit]) -> None:
        super().__init__(plan)
        self._audits = audits
        self._audited: list[_Audited] = []

    async def run(self) -> None:
        if self._plan.baseline:
            # It is read now, so that a bad one fails at once.
            Baseline(self._plan.baseline, may_be_new=self._plan.update_baseline)
        for audit in self._audits:
            # A baseline has to name every harm of a run, and so no run may end at its first.
            to_the_end = audit.to_the_end or self._plan.update_baseline
            with Auditor(replace(audit, to_the_end=to_the_end)) as auditor:
                await self._audit(audit, auditor)

    async def _audit(self, audit: Audit, auditor: Auditor) -> None:
        plan, name = self._plan, audit.launch.command
        audited = _Audited(
            audit, {"name": name, "kind": "audit", "command": name, "capabilities": [], "cases": []}
        )
        self._audited.append(audited)
        clean_run = await auditor.run_with_no_fault()
        providers = [auditor.provider.name] if auditor.provider else clean_run.providers
        # Two tools of one server have one command, and must not share their baseline's entries.
        alike = [each.report["name"] for each in self._audited if each.report["capabilities"] == providers]
        name = audited.report["name"] = unique_name(name, alike)
        audited.report["capabilities"] = providers
        possible = possible_troubles(clean_run.visits, providers, in_a_box=not audit.no_sandbox)
        if plan.baseline:
            audited.baseline = Baseline(
                plan.baseline, may_be_new=plan.update_baseline, provider="+".join(providers)
            )
            audited.baseline.find_vanished_from([each.id for each in (NO_FAULT, *possible)])
            auditor.listed = functools.partial(audited.baseline.listed_harms, name)
        faults = chosen_troubles(possible, audit.select, audit.exclude, slow=audit.slow)
        choices = [NO_FAULT, *faults]
        if plan.shard:
            audited.report["shards"], choices = plan.shard.label(choices), plan.shard.take(choices)
        audited.planned = [choice.id for choice in choices]
        audited.add(clean_run)
        faults = [fault for fault in faults if fault.id in audited.planned]
        steps = ", ".join(dict.fromkeys(visit.step for visit in clean_run.visits if visit.step != "other"))
        used = " and ".join(clean_run.providers)
        click.echo(
            f"With no fault, it took these steps at {used}: {steps}. Faults to play: {len(faults)}.", err=True
        )
        if not clean_run.outcome.files and any(visit.job and visit.job.files for visit in clean_run.visits):
            where = "in $MEDIACONFORM_OUT" if audit.no_sandbox else "that we can tell as media"
            note = f"No file was judged, since it saves none {where}. It may deliver where we cannot see."
            audited.report["notes"] = [note]
        with progress_bar(printable(name), len(faults), in_a_pipe=True) as step:
            await auditor.sweep(faults, lambda run: step(audited.add(run)))

    def conclude(self, interrupted: bool) -> Report:
        names: list[str] = []
        for each in self._audited:
            port = each.report
            port["cases"] = [each.cases[id] for id in each.planned if id in each.cases]
            if selection := selection_of(each.audit.select, (), each.audit.exclude):
                port["selection"] = selection
            if unfinished := len(each.planned) - len(port["cases"]):
                port["unfinished"] = unfinished
            if each.baseline:
                self._hold_against(each.baseline, [port], interrupted)
            names.append(unique_name(port["name"], names))
            port["name"] = names[-1]
            if notes := _notes(each):
                port["notes"] = [*port.get("notes", ()), *notes]
        return self._report([each.report for each in self._audited], interrupted)


def _notes(audited: _Audited) -> list[str]:
    notes = []
    for when in sorted(set(audited.still_going.values())):
        waiting = sorted(id for id, its_own in audited.still_going.items() if its_own == when)
        more = f" and {len(waiting) - _NAMED_RUNS} more" if len(waiting) > _NAMED_RUNS else ""
        notes.append(
            f"Not judged, as it was still going {when}: {', '.join(waiting[:_NAMED_RUNS])}{more}."
            + " Give --deadline if the program should have given up by then." * (not audited.audit.deadline)
        )
    if audited.other_hosts:
        notes.append(f"It also asked for {', '.join(sorted(audited.other_hosts))}, which was refused.")
    return notes
