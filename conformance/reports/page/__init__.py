"""A report as one HTML page, which fetches nothing.

The verdict is plain HTML, for viewers that forbid scripts. The scripts draw the rest from the page's own JSON,
only as it is opened, and only ever through text nodes.
"""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

import jinja2

from mediaconform.specs.requirements import requirements

from .. import model
from ..model import CaseReport, Observation, Report
from ..terminal import change_counts
from ..text import WORDS, rules_of, visible

_FOLDER = Path(__file__).parent
_SCRIPTS = ("elements.js", "matrix.js", "detail.js", "main.js")


def render(report: Report) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"visible": visible, "capability": _capability}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script, css = "\n".join(map(_asset, _SCRIPTS)), _asset("page.css")
    return environment.from_string(_asset("page.jinja")).render(
        report=report,
        model=model,
        words=WORDS,
        changes=change_counts(report["changes"]) if "changes" in report else None,
        data=_data(report),
        script=script,
        css=css,
        script_hash=_hash(script),
        css_hash=_hash(css),
    )


def _capability(case: CaseReport) -> str:
    return model.capability_of(case["id"], case["needs"])


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _data(report: Report) -> Any:
    """A case is there once, with a result for each port."""
    ports = report["ports"]
    cases: dict[str, dict[str, Any]] = {}
    cited: set[str] = set()
    for index, port in enumerate(ports):
        for case in port["cases"]:
            if case["id"] not in cases:
                cases[case["id"]] = {
                    "id": case["id"],
                    "capability": _capability(case),
                    "needs": case["needs"],
                    "requirements": case["requirements"],
                    "results": [None] * len(ports),
                }
            cases[case["id"]]["results"][index] = _result(case)
            cited.update(rules_of(case))
    order = {name: index for index, name in enumerate(model.by_capability(ports))}
    return {
        "ports": [port["name"] for port in ports],
        "capabilities": list(order),
        "rules": [
            [rule.id, rule.text, rule.document] for rule in requirements().values() if rule.id in cited
        ],
        "cases": sorted(cases.values(), key=lambda case: order[case["capability"]]),
        "changes": report.get("changes"),
    }


def _result(case: CaseReport) -> dict[str, Any]:
    result: dict[str, Any] = {
        key: value for key, value in case.items() if key in ("verdict", "note", "reason", "rerun")
    }
    if "failure" in case:
        result |= {"failure": _failure(case["failure"]), "rules": rules_of(case)}
    return result


def _failure(failure: Observation) -> dict[str, Any]:
    """Values go as text, since a browser would round an integer beyond 2^53: the very fault to show."""
    return {
        **failure,
        "sent": _as_text(failure.get("sent", {})),
        "answer": _as_text(failure.get("answer", {})),
    }


def _as_text(values: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (key, json.dumps(value, ensure_ascii=False)) for key, value in values.items() if value not in ({}, [])
    ]
