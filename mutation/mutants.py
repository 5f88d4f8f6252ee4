"""Mutants of one source file, made by every one of mutmut's operators."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix

import libcst as cst
from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.mutation.file_mutation import NEVER_MUTATE_FUNCTION_CALLS
from mutmut.mutation.mutators import mutation_operators

from .outline import statement_at, statements_of

_TOKEN = re.compile(r"""\s+|\w*"(?:\\.|[^"\\])*"|\w*'(?:\\.|[^'\\])*'|\w+|[-+*/<>=!|&]+|.""")
_CONTEXT_TOKENS = 3
_SHOWN_CHARACTERS = 48


@dataclass(frozen=True)
class Mutant:
    file: str  # below reference/
    scope: str  # its function, or the name that its statement defines
    change: str  # such as `len(text) «<= → <»`: it holds no line number
    line: int
    start: int
    end: int
    replacement: str

    @property
    def name(self) -> str:
        return f"{self.file} {self.scope}: {self.change}"

    @property
    def layer(self) -> str:
        return layer_of(self.file)

    def apply(self, source: str) -> str:
        return source[: self.start] + self.replacement + source[self.end :]


def layer_of(file: str) -> str:
    return file.partition("/")[0] if "/" in file else "engine"


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:16]


def mutants_of(file: str, source: str) -> list[Mutant]:
    statements = statements_of(file, source)
    repeats: Counter[tuple[str, str]] = Counter()
    mutants = []
    for mutated in _mutated_sources(source):
        start, end, replacement = _difference(source, mutated)
        line = source.count("\n", 0, start) + 1
        scope = statement_at(statements, line).scope
        context = "".join(_TOKEN.findall(source[:start].rpartition("\n")[2].lstrip())[-_CONTEXT_TOKENS:])
        change = f"{context.lstrip()}«{_brief(source[start:end])} → {_brief(replacement)}»"
        repeats[scope, change] += 1
        if repeats[scope, change] > 1:
            change += f" #{repeats[scope, change]}"
        mutants.append(Mutant(file, scope, change, line, start, end, replacement))
    return mutants


class _Sites(cst.CSTVisitor):
    """Unlike mutmut's own walk, this enters decorated functions and keeps module-level code."""

    def __init__(self) -> None:
        self.found: list[tuple[cst.CSTNode, cst.CSTNode]] = []

    def on_visit(self, node: cst.CSTNode) -> bool:
        called = node.func.value if isinstance(node, cst.Call) and isinstance(node.func, cst.Name) else None
        if isinstance(node, cst.Annotation | cst.Decorator) or called in NEVER_MUTATE_FUNCTION_CALLS:
            return False
        for node_type, _, operator in mutation_operators:
            if isinstance(node, node_type):
                self.found += [(node, mutated) for mutated in operator(node)]
        return True


def _mutated_sources(source: str) -> Iterator[str]:
    wrapper = MetadataWrapper(cst.parse_module(source), unsafe_skip_copy=True)
    module, positions = wrapper.module, wrapper.resolve(WhitespaceInclusivePositionProvider)
    line_starts = [0, *(newline.end() for newline in re.finditer("\n", source))]
    module.visit(sites := _Sites())
    for node, mutated in sites.found:
        span = positions[node]
        start, end = (line_starts[at.line - 1] + at.column for at in (span.start, span.end))
        if module.code_for_node(node) == source[start:end]:
            yield source[:start] + module.code_for_node(mutated) + source[end:]
        else:  # its indentation matters; rebuilding the whole tree is right, but slow
            yield module.code_for_node(module.deep_replace(node, mutated))


def _difference(source: str, mutated: str) -> tuple[int, int, str]:
    """The shortest run of whole tokens that differs, and what takes its place."""
    start = source.rfind("\n", 0, len(_shared_start(source, mutated))) + 1
    shared_end = _shared_start(source[start:][::-1], mutated[start:][::-1])
    tail = shared_end.rfind("\n") + 1
    old, new = (_TOKEN.findall(text[start : len(text) - tail]) for text in (source, mutated))
    while old and new and old[0] == new[0]:
        start += len(old.pop(0))
        del new[0]
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    return start, start + len("".join(old)), "".join(new)


def _brief(code: str) -> str:
    text = " ".join(code.split())
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"


def _shared_start(left: str, right: str) -> str:
    return commonprefix([left, right])  # noqa: RUF071 (these are not paths)
