"""Why a command cannot be audited, told from its run with no fault. The cause comes first, and then the advice."""

from mediaconform.conformance.errors import UsageError
from mediaconform.fake_server.simulation.provider import Provider

from .plan import Audit
from .run import Run

_SHOWN_LINES = 10
_SHOWN_CHARACTERS = 500
_FEW_VARIABLES = "It sees only a few of your variables. If it needs another, give --pass-env NAME."


def check_clean_run(run: Run, audit: Audit, provider: Provider | None) -> None:
    problem, *advice = _problem(run, audit, provider) or [""]
    if not problem:
        return
    lines = [f"with no fault, `{audit.launch.command}` {problem}"]
    if run.world.other_hosts:
        lines.append(
            f"It asked for {', '.join(run.world.other_hosts)}, which is not simulated, and was refused."
        )
    for name, text in {**run.said(), "log": run.outcome.log}.items():
        if said := text.strip():
            lines += [
                f"The end of {'' if name.startswith('the ') else 'its '}{name}:",
                *(f"  | {line}" for line in said.splitlines()[-_SHOWN_LINES:]),
            ]
    if run.simulator.journal:
        lines.append("Its last requests:")
    for exchange in run.simulator.journal[-_SHOWN_LINES:]:
        shown = exchange.to_json()
        lines.append(f"  {exchange.method} {exchange.target}: {shown['reply']} {shown.get('replyBody', '')}")
    hidden = run.secrets.hide("\n".join([*lines, *advice]))
    raise UsageError("\n".join(line[:_SHOWN_CHARACTERS] for line in hidden.split("\n")))


def _problem(run: Run, audit: Audit, provider: Provider | None) -> list[str]:
    """What went wrong, and then what to do. Empty if nothing did."""
    times, is_started = run.program.times, bool(run.simulator.ledger)
    has_failed = run.ending is not None and not run.ending.succeeded
    unknown = [visit for visit in run.visits if visit.route is None and not visit.is_webhook]
    if run.program.excess:
        return [f"{run.program.excess}, and was stopped."]
    if unknown and (has_failed or not is_started):
        request, name = f"{unknown[0].exchange.method} {unknown[0].request.path}", unknown[0].provider.name
        advice = (
            f'Add that route in a provider file with "extends": "{name}", and give the file to --provider.'
        )
        return [f"asked for {request}, which the simulated {name} does not have.", advice]
    if not run.simulator.journal:
        return _why_it_sent_nothing(run, audit, provider)
    if run.ending is None:
        problem = f"did not end within {times.to_end:g} s of its first request, and was stopped."
        return [
            problem,
            "It must make one generation and then exit or answer. If it needs more time, give --timeout.",
        ]
    if has_failed:
        return [
            f"failed: it {run.ending.words}.",
            "It must report success when all goes well.",
            _FEW_VARIABLES,
        ]
    if not is_started:
        return ["started no paid work, so there is nothing to audit."]
    results = [visit.gave_result for visit in run.visits]
    if audit.trigger and any(results) and not any(results[: run.outcome.answered_after]):
        problem = "had a trigger that ended before the generation did, so its status says nothing."
        return [problem, "Make the trigger wait for the outcome, and exit with 0 only if there is a result."]
    if provider and provider.name not in run.providers:
        return [
            f"used {' and '.join(run.providers)}, and not {provider.name}.",
            "Change --provider, or drop it.",
        ]
    return []


def _why_it_sent_nothing(run: Run, audit: Audit, provider: Provider | None) -> list[str]:
    where = f"the simulated {provider.name}" if provider else "a simulated provider"
    if run.world.connections:
        problem = f"connected to {where}, but sent no request. It may not trust the audit's certificate."
        return [problem, "Make it trust the file in SSL_CERT_FILE, or give --http."]
    ports = (
        []
        if audit.no_sandbox
        else ["If it needs a server on this machine, such as a database, give --allow-port N."]
    )
    if run.ending and not (run.ending.succeeded or run.world.other_hosts):
        return [f"{run.ending.words} before its first request.", _FEW_VARIABLES, *ports]
    ending = (
        run.ending.words
        if run.ending
        else f"was stopped after {run.program.times.to_start:g} s (see --timeout)"
    )
    if provider is None:
        advice = "For another provider, give its file to --provider. That also sets MEDIACONFORM_BASE_URL."
    else:
        advice = f"Point its client by one of these variables: {', '.join(run.world.settings)}."
    return [f"never reached {where}, and {ending}.", advice, _FEW_VARIABLES, *ports]
