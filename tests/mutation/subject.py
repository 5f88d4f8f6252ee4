"""The reference's source, and which of its lines a mutant can affect."""

import ast
import importlib.resources
import re
from collections.abc import Set
from pathlib import Path

Line = tuple[str, int]

ROOT = Path(str(importlib.resources.files("mediaconform.reference")))
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in sorted(ROOT.rglob("*.py"))
    if path.parent.name != "adapter"  # it belongs to the harness's side, not to the engine
}
TEXTS: dict[Line, str] = {
    (file, number): text
    for file, source in SOURCES.items()
    for number, text in enumerate(source.split("\n"), 1)
}
LINES = list(TEXTS)


def layer_of(file: str) -> str:
    return file.partition("/")[0] if "/" in file else "engine"


def lines_that_show(file: str, line: int, run_at_import: Set[Line]) -> set[Line]:
    """A case meets a mutant of that line only if it runs one of these."""
    around = [
        node
        for node in ast.walk(ast.parse(SOURCES[file]))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    outermost, statement = around[0], around[-1]
    body = getattr(statement, "body", None)
    last = max(line, body[0].lineno - 1) if body else statement.end_lineno or line
    own = {(file, number) for number in range(statement.lineno, last + 1)}
    if own.isdisjoint(run_at_import):
        return own
    # A constant or a default: any line of its file may use it, and so may any line that names it.
    names = [getattr(outermost, "name", "")]
    names += [
        node.id
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]
    named = re.compile(rf"\b({'|'.join(filter(None, names))})\b")
    return {each for each, text in TEXTS.items() if each[0] == file or named.search(text)}
