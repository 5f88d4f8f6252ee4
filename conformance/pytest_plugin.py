"""The pytest plugin. Every pytest run imports this, so the harness is loaded only once it is asked for."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from mediaconform.conformance.own_tests.fixture import SimulatedProvider
    from mediaconform.fake_server import ThreadedFakeServer


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("mediaconform", "conformance cases as tests").addoption
    repeated = {
        "adapter": ("CMD", "Add a test for each case, on this adapter."),
        "cases": ("PATH", "A case file or folder. Default: the bundled cases."),
        "pass-env": ("NAME", "Let the adapter see this variable."),
    }
    add("--mediaconform", action="store_true", help="Add a test for each case, by default on the reference.")
    for name, (metavar, text) in repeated.items():
        add(
            f"--mediaconform-{name}", action="append", default=[], metavar=metavar, help=f"{text} Repeatable."
        )
    add(
        "--mediaconform-strict",
        action="store_true",
        help="Fail on a broken should, which is otherwise a warning.",
    )
    add("--mediaconform-slow", action="store_true", help="Also add the cases that take many real seconds.")
    add(
        "--mediaconform-timeout",
        type=float,
        metavar="SECONDS",
        help="Silence that counts as a hang. Default: 10.",
    )


def pytest_configure(config: pytest.Config) -> None:
    options = config.option
    if options.mediaconform or options.mediaconform_adapter or options.mediaconform_cases:
        from .pytest_cases import CasesAsTests

        config.pluginmanager.register(CasesAsTests(config), "mediaconform-cases")


@pytest.fixture
def fake_server() -> Iterator["ThreadedFakeServer"]:
    """A fake provider on three loopback origins: `load` a script, call `origins["server"]`, read `journal`."""
    from mediaconform.fake_server import ThreadedFakeServer

    with ThreadedFakeServer() as fake:
        yield fake


@pytest.fixture
def simulate(monkeypatch: pytest.MonkeyPatch) -> Iterator[Callable[..., "SimulatedProvider"]]:
    """`simulate("NAME")` starts that provider, sets the variables that point its SDKs at it, and returns it."""
    from mediaconform.conformance.own_tests.fixture import simulated
    from mediaconform.conformance.own_tests.loopback import allow_only_loopback

    allowed: list[str] = []
    allow_only_loopback(monkeypatch, allowed)
    with ExitStack() as stack:

        def start(
            name_or_path: str | Path, *, http: bool = False, allow_hosts: Iterable[str] = ()
        ) -> "SimulatedProvider":
            allowed.extend(allow_hosts)
            provider = stack.enter_context(simulated(name_or_path, http=http))
            for name, value in provider.environment.items():
                monkeypatch.setenv(name, value)
            return provider

        yield start
