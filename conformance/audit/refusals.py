"""Why a command cannot be audited, told from its run with no fault."""

from ..errors import UsageError
from ..runner.launch import Launch
from ..runner.supervisor import ending_of
from .command import Times
from .run import Run

_SHOWN_LINES = 10
_SHOWN_CHARACTERS = 500


def check_clean_run(run: Run, launch: Launch, times: Times) -> None:
    problem = _problem(run, times)
    if problem is None:
        return
    lines = [f"with no fault, `{launch.command}` {problem}"]
    if run.other_hosts:
        lines.append(f"It asked for {', '.join(run.other_hosts)}, which the audit's proxy refused.")
    if run.simulator.journal:
        lines.append("Its last requests:")
    for exchange in run.simulator.journal[-_SHOWN_LINES:]:
        shown = exchange.to_json()
        reply = f"{shown['reply']} {shown.get('replyBody', '')}"
        lines.append(f"  {exchange.method} {exchange.target}: {reply}")
    output = run.outcome.output or {}
    if said := (output["stderr"].strip() or output["stdout"].strip()).decode(errors="replace"):
        lines += ["Its last output:", *(f"  | {line}" for line in said.splitlines()[-_SHOWN_LINES:])]
    hidden = launch.secrets.hide("\n".join(lines))
    raise UsageError("\n".join(line[:_SHOWN_CHARACTERS] for line in hidden.split("\n")))


def _problem(run: Run, times: Times) -> str | None:
    if not run.simulator.journal:
        seconds = f"{times.seconds_to_start:g}"
        ending = (
            f"was stopped after {seconds} s (see --timeout)" if run.status is None else ending_of(run.status)
        )
        return (
            f"never reached the simulated {run.simulator.provider.name}, and {ending}.\n{_how_to_point(run)}"
        )
    if run.status is None:
        return (
            f"did not end within {times.seconds_to_end:g} s of its first request, and was stopped.\n"
            "It must make one generation and exit. If it needs more time, give --timeout."
        )
    if run.status != 0:
        return (
            f"failed: it {ending_of(run.status)}. It must exit with 0 when all goes well.\n"
            "It sees only a few of your variables. If it needs another, give --pass-env NAME."
        )
    if not run.simulator.ledger:
        return "started no paid work, so there is nothing to audit."
    return None


def _how_to_point(run: Run) -> str:
    if run.connections:
        return (
            "It connected, but sent no request, so it may not trust the audit's certificate.\n"
            "Make it trust the file in SSL_CERT_FILE, or give --http."
        )
    return (
        f"Point its client by one of the variables that the audit sets: {', '.join(run.variables)}.\n"
        "It sees only a few of your variables. If it needs another, give --pass-env NAME."
    )
