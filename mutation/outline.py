"""A source file as a flat list of statements, each with the names that it defines and uses."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Block = ast.stmt | ast.ExceptHandler | ast.match_case


@dataclass(frozen=True)
class Statement:
    """A simple statement, or the head of a compound one."""

    file: str
    scope: str
    lines: range
    function: range | None  # the lines of the outermost function, if this is in its body
    defines: frozenset[str]
    uses: frozenset[str]


def statements_of(file: str, source: str) -> list[Statement]:
    return list(_walk(file, ast.parse(source), "", None))


def statement_at(statements: Sequence[Statement], line: int) -> Statement:
    return max((each for each in statements if each.lines.start <= line), key=lambda each: each.lines.start)


def _walk(file: str, parent: ast.AST, scope: str, function: range | None) -> Iterator[Statement]:
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, _Block):
            continue
        head = [
            part
            for child in ast.iter_child_nodes(node)
            if not isinstance(child, _Block)
            for part in ast.walk(child)
        ]
        lines = [
            getattr(part, key) for part in head for key in ("lineno", "end_lineno") if hasattr(part, key)
        ]
        if not isinstance(node, ast.match_case):
            lines.append(node.lineno)
        names = [part for part in head if isinstance(part, ast.Name)]
        defines = [name.id for name in names if isinstance(name.ctx, ast.Store)]
        uses = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        uses |= {part.attr for part in head if isinstance(part, ast.Attribute)}
        if isinstance(node, _Function | ast.ClassDef):
            defines = [node.name]
        own = scope if function else ".".join(filter(None, [scope, *defines[:1]]))
        span = range(min(lines), max(lines) + 1)
        yield Statement(file, own or "module", span, function, frozenset(defines), frozenset(uses))
        body = range(node.body[0].lineno, (node.end_lineno or 0) + 1) if isinstance(node, _Function) else None
        yield from _walk(file, node, own, function or body)
