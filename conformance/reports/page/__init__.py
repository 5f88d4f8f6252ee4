"""A report as one HTML page, which fetches nothing.

The verdict, the harms and the causes are plain HTML, for viewers that forbid scripts. The scripts draw the rest
from the page's own JSON, only as it is opened, and only ever through text nodes.
"""

import base64
import hashlib
from pathlib import Path

import jinja2

from .. import model, terminal
from ..model import Report
from ..text import WORDS, counted, visible
from . import wording
from .data import page_data

_FOLDER = Path(__file__).parent
_SCRIPTS = (
    "elements.js",
    "rules.js",
    "search.js",
    "list.js",
    "wire.js",
    "finding.js",
    "detail.js",
    "main.js",
)


def render(report: Report) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["visible"] = visible
    environment.filters["hash"] = _hash
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_asset("page.jinja")).render(
        report=report,
        model=model,
        terminal=terminal,
        wording=wording,
        words=WORDS,
        counted=counted,
        data=page_data(report),
        script="\n".join(map(_asset, _SCRIPTS)),
        theme_script=_asset("theme.js"),
        css=_asset("page.css"),
    )


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
