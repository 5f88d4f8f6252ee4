"""What the host allows. Nothing is allowed by default."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.errors import MediaError
from .arguments import TOOL_NAME


@dataclass(frozen=True)
class Permits:
    tools: Sequence[str] = ()
    write: Sequence[str] = ()  # each is `<folder>/**`

    def __post_init__(self) -> None:
        for given in (self.tools, self.write):
            if not isinstance(given, list | tuple) or not all(isinstance(each, str) for each in given):
                raise MediaError("invalid_argument", "permits: tools and write must be lists of strings")
        for pattern in self.write:
            if not pattern.endswith("/**") or "\0" in pattern:
                raise MediaError("invalid_argument", f'permits: write "{pattern}" as <folder>/**')

    @classmethod
    def for_folder(cls, folder: str | os.PathLike[str]) -> "Permits":
        """The least that lets the tool write in that folder."""
        return cls([TOOL_NAME], [(os.fspath(folder) or ".").rstrip("/") + "/**"])

    def require_tool(self) -> None:
        if TOOL_NAME not in self.tools:
            raise MediaError(
                "refused", f"{TOOL_NAME}: the host has not permitted it. Add it to permits.tools"
            )
