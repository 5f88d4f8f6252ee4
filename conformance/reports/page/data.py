"""The JSON that the page's scripts draw."""

from ...judge.harms import HARMS
from ..model import PortReport, Report, capability_of, has_only_audits, is_audit, scope
from ..text import WORDS
from .rows import STATUSES, Json, rows_of
from .rules import all_rules
from .views import views_of
from .wording import standing, terms_of


def page_data(report: Report) -> Json:
    rows, only_audits = rows_of(report), has_only_audits(report)
    return {
        "onlyAudits": only_audits,
        "terms": terms_of(report),
        "ports": list(map(_port, report["ports"])),
        "statuses": [(status, WORDS.get(status, "stale in the baseline")) for status in STATUSES],
        "harms": [{"name": name, "rule": harm.rule, "words": harm.words} for name, harm in HARMS.items()],
        # Those that no case cites too, so that a search for one has an answer.
        "rules": [] if only_audits else all_rules(),
        "cases": [vars(row) | {"capability": capability_of(row.id, row.needs)} for row in rows.values()],
        "views": views_of(report, rows),
    }


def _port(port: PortReport) -> Json:
    return {"name": port["name"], "isAudit": is_audit(port), "standing": standing(port), "scope": scope(port)}
