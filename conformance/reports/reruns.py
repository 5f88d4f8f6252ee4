"""The command that plays a cause's cases, and no others."""

import glob
import shlex
from collections import defaultdict
from collections.abc import Sequence

from .model import CaseReport, PortReport, scope


class Reruns:
    def __init__(self, port: PortReport) -> None:
        self._members: defaultdict[str, set[str]] = defaultdict(set)  # the cases that -k takes for a folder
        # Of a part of a run, we cannot know what else a folder holds.
        for case in () if scope(port) or "unfinished" in port else port["cases"]:
            for id in (case["id"], *case.get("formerIds", ())):
                for folder in _folders_of(id):
                    self._members[folder].add(case["id"])

    def command(self, example: CaseReport, ids: Sequence[str]) -> str:
        """The example's own command, with another choice of cases."""
        chosen, patterns = set(ids), dict[str, None]()
        for id in ids:
            whole = (folder for folder in _folders_of(id) if 1 < len(self._members[folder]) <= len(chosen))
            patterns[next((folder for folder in whole if self._members[folder] <= chosen), id)] = None
        words = [word for pattern in patterns for word in ("-k", glob.escape(pattern))]
        return example["rerun"].replace(shlex.join(["-k", example["id"]]), shlex.join(words), 1)


def _folders_of(id: str) -> list[str]:
    """The largest first."""
    return [id[:at] for at, character in enumerate(id) if character == "/"]
