"""The page's own words. Those of a gate mean nothing to the developer of an audited program."""

from .. import terminal
from ..model import PortReport, Report, failures, has_only_audits, is_audit, objections

_OF_A_GATE = {
    "case": "case",
    "port": "port",
    "causes": "Causes",
    "topics": "Topics",
    "rules": "Rules",
    "changes": "Changes",
    "searched": "cases, rules and problems",
}
_OF_AN_AUDIT = _OF_A_GATE | {
    "case": "run",
    "port": "program",
    "causes": "Findings",
    "topics": "All runs",
    "searched": "runs, findings and advice",
}


def terms_of(report: Report) -> dict[str, str]:
    return _OF_AN_AUDIT if has_only_audits(report) else _OF_A_GATE


def standing(port: PortReport) -> tuple[str, str]:
    """The status and the word of its badge. To be cut short fails the gate, but is no fault of the port."""
    against = objections(port)
    if failures(port) or not all(sentence.startswith("Incomplete") for sentence in against):
        return "fail", "fails"
    return ("warn", "incomplete") if against else ("pass", "passes")


def harms_and_risks(report: Report) -> dict[str, list[str]]:
    """The terminal's sentences. A program's name is its whole command, so one alone is not named in each."""
    ports = report["ports"]
    if len(ports) == 1 and is_audit(ports[0]):
        ports = [{**ports[0], "kind": "audit", "name": "It"}]
    return {
        "harms": [sentence for port in ports for sentence in terminal.harm_sentences(port)],
        "risks": [sentence for port in ports for sentence in terminal.risk_sentences(port)],
    }
