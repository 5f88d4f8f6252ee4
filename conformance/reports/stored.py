"""The report as a JSON file."""

import json
from pathlib import Path

from mediaconform.specs import schema
from mediaconform.specs.documents import read_document

from .model import Report

MAX_BYTES = 2**30


def render(report: Report) -> str:
    try:
        return json.dumps(report, indent=1, allow_nan=False) + "\n"
    except ValueError:  # a port's 1e999 was read as infinity, which JSON cannot spell
        return render(json.loads(json.dumps(report), parse_constant=str))


def read_report(file: Path) -> Report:
    report: Report = read_document(file, MAX_BYTES)
    # A port may have said a lone surrogate, which a report keeps and the validator cannot take.
    schema.check("report", json.loads(json.dumps(report, ensure_ascii=False).encode(errors="replace")), file)
    return report
