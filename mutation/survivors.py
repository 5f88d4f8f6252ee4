"""The list of survivors that no port's user could observe, each under its reason."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mediaconform.conformance.errors import UsageError

from .mutants import Mutant

LISTS = Path(__file__).with_name("survived")


@dataclass(frozen=True)
class Excuse:
    reason: str
    text: str
    pattern: re.Pattern[str]

    def covers(self, mutant: Mutant) -> bool:
        return self.pattern.fullmatch(mutant.name) is not None


def read_excuses() -> list[Excuse]:
    return [excuse for path in sorted(LISTS.glob("*.txt")) for excuse in excuses_in(path)]


def excuses_in(path: Path) -> list[Excuse]:
    """A line at the margin is a reason. Each indented line below it names mutants; `…` stands for any text."""
    excuses, reason = [], ""
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        text = line.strip()
        if not text or text.startswith("#"):
            continue
        if not line[0].isspace():
            reason = text
        elif not reason:
            raise UsageError(f"{path}:{number}: this mutant has no reason. Put one above it, at the margin.")
        else:
            excuses.append(Excuse(reason, text, re.compile(".*".join(map(re.escape, text.split("…"))))))
    return excuses


def unlisted(survivors: Iterable[Mutant], excuses: list[Excuse]) -> list[Mutant]:
    return [mutant for mutant in survivors if not any(excuse.covers(mutant) for excuse in excuses)]


def unused(survivors: list[Mutant], excuses: Iterable[Excuse]) -> list[Excuse]:
    return [excuse for excuse in excuses if not any(map(excuse.covers, survivors))]
