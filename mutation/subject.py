"""The copy of the reference that is mutated, and which of its lines each mutant depends on.

A set of lines is an int with a bit for each line of each file.
"""

import functools
import importlib.resources
import itertools
import shutil
from collections.abc import Iterable
from pathlib import Path

from .mutants import Mutant, digest, layer_of
from .outline import Statement, statement_at, statements_of

LEFT_OUT = "adapter"  # it belongs to the harness's side, not to the engine
_HARNESS = ["conformance/runner", "conformance/judge", "fake_server", "specs", "styles"]


def installed(folder: str) -> Path:
    package, _, below = folder.partition("/")
    return Path(str(importlib.resources.files(f"mediaconform.{package}")), below)


class Subject:
    def __init__(self, scratch: Path) -> None:
        self.root = scratch / "source" / "mediaconform" / "reference"
        shutil.copytree(installed("reference"), self.root, ignore=shutil.ignore_patterns("__pycache__"))
        paths = sorted(self.root.rglob("*.py"))
        self.sources = {path.relative_to(self.root).as_posix(): path.read_text("utf-8") for path in paths}
        sizes = [source.count("\n") + 2 for source in self.sources.values()]
        self.offsets = dict(zip(self.sources, itertools.accumulate(sizes, initial=0), strict=False))
        self.line_count = sum(sizes)
        self.layers = sorted({layer_of(file) for file in self.sources} - {LEFT_OUT})
        self._statements = {file: statements_of(file, source) for file, source in self.sources.items()}
        data = [path for path in self.root.rglob("*") if path.is_file() and path.suffix != ".py"]
        data += [
            path
            for each in _HARNESS
            for path in installed(each).rglob("*")
            if path.suffix in (".py", ".json")
        ]
        self._surroundings = digest(*(path.read_bytes().hex() for path in sorted(data)))
        self.digest = digest(self._surroundings, *self.sources, *self.sources.values())

    def lines(self, file: str, lines: range) -> int:
        return ((1 << len(lines)) - 1) << (self.offsets[file] + lines.start)

    def runs_at_import(self, mutant: Mutant, imported: int) -> bool:
        function = statement_at(self._statements[mutant.file], mutant.line).function
        return function is None or bool(self.lines(mutant.file, function) & imported)

    def lines_that_show(self, mutant: Mutant, imported: int) -> int:
        """A case that runs none of these lines cannot tell the mutant from the reference."""
        statement = statement_at(self._statements[mutant.file], mutant.line)
        own = self.lines(mutant.file, statement.lines)
        return (
            own | self._users(mutant.file, mutant.scope, imported)
            if self.runs_at_import(mutant, imported)
            else own
        )

    @functools.cache  # noqa: B019
    def _users(self, file: str, scope: str, imported: int) -> int:
        """The lines of a scope and those that name it, also by way of other things that an import builds."""
        everything = list(itertools.chain(*self._statements.values()))
        lines = self._all(each for each in self._statements[file] if each.scope == scope)
        waiting, seen = [(file, scope)], {(file, scope)}
        while waiting:
            home, qualified = waiting.pop()
            names = {part for part in qualified.split(".") if not part.startswith("__")}
            private = "." not in qualified and qualified.startswith("_")
            for user in self._statements[home] if private else everything:
                if user.uses & names:
                    lines |= (own := self.lines(user.file, user.lines))
                    if own & imported and (user.file, user.scope) not in seen:
                        seen.add((user.file, user.scope))
                        waiting.append((user.file, user.scope))
                        lines |= self._all(
                            each for each in self._statements[user.file] if each.scope == user.scope
                        )
        return lines

    def _all(self, statements: Iterable[Statement]) -> int:
        return functools.reduce(int.__or__, (self.lines(each.file, each.lines) for each in statements), 0)

    def digest_of(self, reached: int) -> str:
        """Changes with any function that has one of these lines, and with any constant of a layer that has one."""
        return digest(self._surroundings, *(text for lines, text in self._parts if lines & reached))

    @functools.cached_property
    def _parts(self) -> list[tuple[int, str]]:
        parts = []
        layers: dict[str, tuple[int, str]] = {}
        for file, statements in self._statements.items():
            text = dict(enumerate(self.sources[file].split("\n"), 1))
            whole = self.lines(file, range(len(text)))
            for body in dict.fromkeys(each.function for each in statements if each.function):
                parts.append((self.lines(file, body), digest(*(text.pop(line) for line in body))))
            lines, constants = layers.get(layer_of(file), (0, ""))
            layers[layer_of(file)] = lines | whole, digest(constants, *text.values())
        return parts + list(layers.values())
