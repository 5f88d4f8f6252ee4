"""`mediaconform serve`."""

import asyncio
import json
from pathlib import Path
from typing import Any

import click

from mediaconform.conformance.errors import UsageError
from mediaconform.specs import schema
from mediaconform.specs.documents import read_document

from .interrupts import run_until_interrupted
from .quick_start import loading


@click.command("serve")
@click.argument("file", required=False, type=Path)
@click.option(
    "--case", "pattern", metavar="GLOB", help="Play the script of this case, from FILE or the bundled cases."
)
@click.option("--port", type=click.IntRange(0, 65532), default=0, help="Use this port and the next three.")
@click.option("--virtual-time", is_flag=True, help="Time moves only by stalls and by POST /advance.")
def command(file: Path | None, pattern: str | None, port: int, virtual_time: bool) -> None:
    """Run the fake server alone, for a port's own tests or a vendor's SDK.

    FILE holds {"script": [...], "routes": [...]}, as in a case. Once it is ready, the server prints one line of
    JSON with the URLs of server, cdn, stranger and control.

    On control: PUT /script loads a new script and empties the journal, GET /journal lists the requests, and
    POST /advance?ms=N moves virtual time.
    """
    run_until_interrupted(_serve(_playbook(file, pattern), port, virtual_time))


def _playbook(file: Path | None, pattern: str | None) -> Any:
    if pattern:
        from mediaconform.conformance.casefile.loading import load_cases, select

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


async def _serve(playbook: Any, port: int, virtual_time: bool) -> None:
    with loading():
        from mediaconform.fake_server.clocks import VirtualClock
        from mediaconform.fake_server.control import control
        from mediaconform.fake_server.server import ORIGINS, FakeServer

    ports = {name: port and port + offset for offset, name in enumerate((*ORIGINS, "control"))}
    try:
        async with (
            FakeServer(ports=ports) as fake,
            control(fake, ports["control"], virtual_time=virtual_time) as url,
        ):
            fake.load(playbook, VirtualClock() if virtual_time else None)
            click.echo(json.dumps({**fake.origins, "control": url}))
            await asyncio.Future()
    except OSError as error:
        raise UsageError(
            f"cannot listen on ports {port} to {port + 3} ({error.strerror}). Choose others."
        ) from None
