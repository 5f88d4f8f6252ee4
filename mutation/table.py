"""The score, by group and by layer. Every survivor counts against it, listed or not."""

from collections import Counter
from collections.abc import Collection, Mapping

from .mutants import Mutant
from .subject import LEFT_OUT

CORE = "core"
_ROW = "{:<14}{:>8}{:>7}{:>7}{:>10}{:>8}{:>10}"


def score_table(verdicts: Mapping[Mutant, str], unlisted: Collection[Mutant] | None) -> str:
    rest = sorted({mutant.layer for mutant in verdicts} - {CORE})
    groups = {CORE: [CORE], "the rest": rest} | {f"  {layer}": [layer] for layer in rest}
    rows = [
        _ROW.format(
            "", "mutants", "fail", "error", "survived", "killed", "" if unlisted is None else "unlisted"
        )
    ]
    for title, layers in groups.items():
        counts = Counter(verdict for mutant, verdict in verdicts.items() if mutant.layer in layers)
        if total := counts.total():
            permille = (
                1000 * (total - counts["pass"]) // total
            )  # rounded down, so that no goal is met by rounding
            open_count = "" if unlisted is None else sum(mutant.layer in layers for mutant in unlisted)
            cells = (total, counts["fail"], counts["error"], counts["pass"], f"{permille / 10}%", open_count)
            rows.append(_ROW.format(title, *cells))
    return "\n".join([*map(str.rstrip, rows), f"reference/{LEFT_OUT}/ is left out."])
