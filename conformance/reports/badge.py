"""The verdict as a small SVG that fetches nothing. It holds no text from a port, so nothing needs escaping."""

from collections import Counter

from .model import Report, Verdict, passes, run_objections, scope, tally
from .text import WORDS

_LABEL = "mediaconform"
_GREY, _GREEN, _AMBER, _RED = "#4b5361", "#12703a", "#8a5a00", "#c01c2e"
_CHARACTER_WIDTH = 6.6  # of the font below. `textLength` makes any other font fit
_MARGIN = 7


def render(report: Report) -> str:
    message, colour = _verdict(report)
    title = f"{_LABEL}: {message}"
    width = _width(_LABEL) + _width(message)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="{title}"'
        f' font-family="ui-monospace,Menlo,Consolas,monospace" font-size="11">\n<title>{title}</title>\n'
        f"{_box(_LABEL, _GREY, 0)}\n{_box(message, colour, _width(_LABEL))}\n</svg>\n"
    )


def _verdict(report: Report) -> tuple[str, str]:
    """Green is only for a whole run with nothing excused."""
    ports = report["ports"]
    counts: Counter[Verdict] = sum(map(tally, ports), Counter())
    harms = list(dict.fromkeys(harm for port in ports for harm in port["harms"]))

    def counted(*verdicts: Verdict) -> list[str]:
        return [f"{counts[verdict]} {WORDS[verdict]}" for verdict in verdicts if counts[verdict]]

    if not passes(report):
        otherwise = "incomplete" if run_objections(report) else "fails the gate"
        return ", ".join([*harms, *(counted("fail", "error") or [otherwise])]), _RED
    caveats = [*harms, *counted("known-failure", "warn")]
    if any(map(scope, ports)):
        caveats.append("partial run")
    return ", ".join([f"{counts['pass']} passed", *caveats]), _AMBER if caveats else _GREEN


def _width(text: str) -> int:
    return round(len(text) * _CHARACTER_WIDTH) + 2 * _MARGIN


def _box(text: str, colour: str, left: int) -> str:
    width = _width(text)
    return (
        f'<rect x="{left}" width="{width}" height="20" fill="{colour}"/>'
        f'<text x="{left + _MARGIN}" y="14" textLength="{width - 2 * _MARGIN}" fill="#fff">{text}</text>'
    )
