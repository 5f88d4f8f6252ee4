"""`mediaconform serve`."""

import asyncio
import gc
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from mediaconform.conformance.errors import UsageError
from mediaconform.specs import schema
from mediaconform.specs.documents import read_document

from .interrupts import run_until_interrupted

_LISTENERS = ("server", "cdn", "stranger", "control")


@click.command("serve")
@click.argument("file", required=False, type=Path)
@click.option("--provider", metavar="NAME_OR_PATH", help="Simulate this provider, in place of a playbook.")
@click.option("--http", is_flag=True, help="With --provider: speak plain HTTP, not HTTPS.")
@click.option(
    "--case", "pattern", metavar="GLOB", help="Play the script of this case, from FILE or the bundled cases."
)
@click.option("--port", type=click.IntRange(0, 65532), default=0, help="Use this port and the next three.")
@click.option("--virtual-time", is_flag=True, help="Time moves only by stalls and by POST /advance.")
def command(
    file: Path | None, provider: str | None, http: bool, pattern: str | None, port: int, virtual_time: bool
) -> None:
    """Run the fake server alone, for your own tests or a vendor's SDK.

    FILE is a playbook: {"script": [...], "routes": [...]}, as in a case. Once it is ready, the server prints one
    line of JSON with the URLs of server, cdn, stranger and control. With --provider that line also has env, the
    variables that point a client at it, and stderr has them as commands for a shell.

    On control: GET /journal lists the requests, POST /advance?ms=N moves time, and GET /verdict judges.
    PUT /script loads a new playbook. With --provider, POST /faults takes {"fault": "start/500/once"}, GET /ledger
    lists the charges, and POST /reset starts over.
    """
    if provider is not None and (file or pattern or virtual_time):
        raise UsageError("--provider takes no FILE, --case or --virtual-time. POST /advance moves its time.")
    ports = {name: port and port + offset for offset, name in enumerate(_LISTENERS)}
    gc.set_threshold(100_000)  # requests leave few cycles behind, so frequent collections would find nothing
    with _listening(port):
        if provider is None:
            _play(_playbook(file, pattern), ports, virtual_time)
        else:
            _simulate(provider, ports, http)


@contextmanager
def _listening(port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(
            f"cannot listen on ports {port} to {port + 3} ({error.strerror}). Choose others."
        ) from None


def _playbook(file: Path | None, pattern: str | None) -> Any:
    if pattern:
        from mediaconform.conformance.casefile.loading import load_cases
        from mediaconform.conformance.casefile.selecting import select

        first, *others = select(load_cases([file] if file else [], draft=True), [pattern])
        if others:
            raise UsageError(
                f"--case {pattern!r} matches {len(others) + 1} cases. Name one, such as {first.id}."
            )
        return {key: first.calls[0].get(key, []) for key in ("script", "routes")}
    playbook = read_document(file) if file else {}
    if isinstance(playbook, dict) and "cases" in playbook:
        raise UsageError(f"{file} is a case file. Name one of its cases with --case.")
    schema.check("cases#playbook", playbook, file)
    return playbook


def _play(playbook: Any, ports: dict[str, int], virtual_time: bool) -> None:
    from mediaconform.fake_server.clocks import VirtualClock
    from mediaconform.fake_server.control import control, playbook_handlers
    from mediaconform.fake_server.server import FakeServer

    fake = FakeServer(ports=ports)

    async def serve() -> None:
        async with fake, control(playbook_handlers(fake, virtual_time=virtual_time), ports["control"]) as url:
            fake.load(playbook, VirtualClock() if virtual_time else None)
            click.echo(json.dumps({**fake.origins, "control": url}))
            await asyncio.Future()

    run_until_interrupted(serve())
    if unmet := fake.unmet_expectations:
        click.echo("\n".join(unmet), err=True)
        sys.exit(1)


def _simulate(name: str, ports: dict[str, int], http: bool) -> None:
    with ExitStack() as stack:
        from mediaconform.fake_server.control import control, exports, provider_handlers
        from mediaconform.fake_server.simulation.provider_files import load_provider
        from mediaconform.fake_server.simulation.server import ProviderServer
        from mediaconform.fake_server.tls import throwaway_authority

        provider = load_provider(name)
        authority = None if http else stack.enter_context(throwaway_authority())
        fake = ProviderServer(provider, authority, ports, forgets=True)

        def judge(claim: Any) -> Any:
            from mediaconform.conformance.own_tests.verdict import verdict_on_claim

            return verdict_on_claim(fake.simulator, claim)

        async def serve() -> None:
            async with fake, control(provider_handlers(fake, judge), ports["control"]) as url:
                click.echo(exports(fake.environment), err=True, nl=False)
                click.echo(json.dumps({**fake.origins, "control": url, "env": fake.environment}))
                await asyncio.Future()

        run_until_interrupted(serve())
