"""Cases as pytest items: one collector for each port, and one test for each case."""

import asyncio
from collections.abc import Generator, Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import pytest

from mediaconform.fake_server.loops import new_event_loop
from mediaconform.specs.documents import DocumentError

from .casefile.case import Case
from .casefile.loading import load_with_sweep
from .errors import UsageError
from .gate.plan import Entrant, Plan, make_plan, settings_in_config
from .reports.model import CaseReport
from .reports.text import first_problem, plain_failure
from .runner.case_run import CaseRun
from .runner.pool import Port, case_report

_MAX_TIMEOUT_SECONDS = 86_400


class BrokenShould(UserWarning):
    """The port breaks a rule that hurts no user. --mediaconform-strict makes that a failure."""


class CasesAsTests:
    def __init__(self, config: pytest.Config) -> None:
        try:
            self._plan = _plan(config.option)
            self._cases = [
                case for case in load_with_sweep(self._plan.cases) if self._plan.slow or not case.slow
            ]
        except (UsageError, DocumentError) as error:
            raise pytest.UsageError(f"mediaconform: {error}") from None
        self._entrants = {
            f"mediaconform[{entrant.command or 'reference'}]": entrant for entrant in self._plan.entrants
        }
        self._judged: set[str] = set()
        self._must_judge = False
        config.addinivalue_line("markers", "mediaconform: a conformance case, run on a port")

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session) and report.passed:
            report.result += [
                PortCases.from_parent(
                    collector, name=name, nodeid=name, plan=self._plan, entrant=entrant, cases=self._cases
                )
                for name, entrant in self._entrants.items()
            ]
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        # Under xdist a worker sees only its share, and the controller hears of every test.
        config = session.config
        only_looks = config.option.collectonly or config.getoption("setuponly", False)
        self._must_judge = not only_looks and not hasattr(config, "workerinput")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed or (report.when == "call" and report.passed):
            self._judged.update(name for name in self._entrants if report.nodeid.startswith(f"{name}::"))

    def _unjudged(self) -> list[str]:
        return [name for name in self._entrants if self._must_judge and name not in self._judged]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._unjudged() and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        for name in self._unjudged():
            terminalreporter.write_line(f"{name}: no case was judged, so it does not conform.", red=True)


def _plan(options: Any) -> Plan:
    """The plan of the `mediaconform run` that these options stand for."""
    timeout = options.mediaconform_timeout
    if timeout is not None and not 0 < timeout <= _MAX_TIMEOUT_SECONDS:
        raise UsageError(f"--mediaconform-timeout is {timeout}. Give seconds, such as 30.")
    config, _ = settings_in_config(None, ignored=False)  # for its specs alone
    given = {
        "adapter": tuple(options.mediaconform_adapter),
        "cases": tuple(map(Path, options.mediaconform_cases)),
        "pass_env": tuple(options.mediaconform_pass_env),
        "slow": options.mediaconform_slow,
        "strict": options.mediaconform_strict,
        "timeout": timeout,
        "no_config": config is not None,
    }
    return make_plan({name: value for name, value in given.items() if value}, formats=())


class PortCases(pytest.Collector):
    """Its adapter lives from the first of its tests to the last."""

    def __init__(self, *, plan: Plan, entrant: Entrant, cases: list[Case], **node: Any) -> None:
        super().__init__(**node)
        self._plan = plan
        self._entrant = entrant
        self._cases = cases

    def collect(self) -> Iterator["CaseTest"]:
        return (CaseTest.from_parent(self, name=case.id, case=case, port=self) for case in self._cases)

    def setup(self) -> None:
        # A loop of our own, which never becomes the thread's, and so disturbs no other plugin's.
        self._loop = asyncio.Runner(loop_factory=new_event_loop)
        self._exits = AsyncExitStack()
        self.addfinalizer(self._stop)
        try:
            self.port = self._loop.run(self._start())
            return
        except UsageError as error:
            problem = str(error)
        self.session.shouldfail = f"{self.name} did not start"  # or each case would say the same
        pytest.fail(problem, pytrace=False)

    async def _start(self) -> Port:
        port = await self._exits.enter_async_context(Port(self._entrant.launch, jobs=1))
        await port.greet()
        # The cases that listen are played now, so that all their listening overlaps the other tests.
        chosen = (
            test.case for test in self.session.items if isinstance(test, CaseTest) and test.parent is self
        )
        self._listening = {
            case.id: await port.begin_case(case) for case in chosen if case.listens and port.supports(case)
        }
        return port

    def _stop(self) -> None:
        with self._loop:
            self._loop.run(self._exits.aclose())

    def judge(self, case: Case) -> CaseReport:
        run = self._loop.run(self._try(case)) if self.port.supports(case) else None
        report = case_report(case, run, strict=self._plan.strict)
        return report | {"rerun": self._plan.rerun_command(self._entrant, case.id)}

    async def _try(self, case: Case) -> CaseRun:
        begun = self._listening.pop(case.id, None)
        return await (begun or self.port.try_case(case))


class CaseTest(pytest.Item):
    def __init__(self, *, case: Case, port: PortCases, **node: Any) -> None:
        super().__init__(**node)
        self.case = case
        self._port = port
        self.add_marker("mediaconform")
        self.extra_keyword_matches.update(case.requirements)

    def runtest(self) -> None:
        report = self._port.judge(self.case)
        identity = self._port.port.identity
        if report["verdict"] == "unsupported":
            missing = ", ".join(name for name in self.case.needs if name not in identity.capabilities)
            pytest.skip(f"unsupported: {identity.name} does not declare {missing}")
        if report["verdict"] == "warn":
            self.warn(BrokenShould(first_problem(report)))
        elif report["verdict"] != "pass":
            pytest.fail(plain_failure(report, identity.name), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.case.file, 0, self.case.id
