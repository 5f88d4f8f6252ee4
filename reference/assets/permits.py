"""What the host allows. Nothing is allowed by default."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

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

    def writable(self) -> "Boundary":
        return Boundary(tuple(resolved(pattern.removesuffix("**")) for pattern in self.write))


@dataclass(frozen=True)
class Boundary:
    """The permitted folders, as they were when a call began: a link made later cannot move them."""

    roots: tuple[Path, ...]

    def __contains__(self, path: str | Path) -> bool:
        return any(map(resolved(path).is_relative_to, self.roots))

    def require(self, path: str | Path) -> None:
        if path not in self:
            problem = f"{TOOL_NAME}: {path} is outside the folders that the host lets it write in"
            raise MediaError("path_denied", f"{problem}. Choose another, or add it to permits.write")


def resolved(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
