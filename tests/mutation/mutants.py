"""The mutants of a source file, made by mutmut's operators, and the rules that skip some of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix

import libcst as cst
from libcst import matchers as m
from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.mutation.file_mutation import NEVER_MUTATE_FUNCTION_CALLS
from mutmut.mutation.mutators import mutation_operators

_TYPE_DEFINITION = m.Assign(
    targets=[m.AssignTarget(m.Name(m.MatchRegex(r"_?[A-Z]([a-z]\w*)?")))],
    value=m.Subscript() | m.BinaryOperation(operator=m.BitOr()) | m.Call(m.Name("TypeVar")),
)
_ERROR_NAME = m.Name(m.MatchRegex(r"\w*Error"))
_MAKES_AN_ERROR = m.Raise() | m.Call(_ERROR_NAME | m.Attribute(attr=_ERROR_NAME))
_SENTENCE = re.compile(r"[A-Z].* .*\.")


@dataclass(frozen=True)
class Mutant:
    file: str  # below reference/
    line: int
    source: str  # the whole file, mutated
    change: str
    skipped_as: str | None


def mutants_of(file: str, source: str) -> Iterator[Mutant]:
    wrapper = MetadataWrapper(cst.parse_module(source), unsafe_skip_copy=True)
    module, spans = wrapper.module, wrapper.resolve(WhitespaceInclusivePositionProvider)
    line_starts = [0, *(newline.end() for newline in re.finditer("\n", source))]
    for path, replacement in _changes(module, []):
        node = path[-1]
        if isinstance(node, cst.Match):  # its indentation counts. Rebuilding the tree is right, but slow
            mutated = module.code_for_node(module.deep_replace(node, replacement))
        else:
            start, end = (line_starts[at.line - 1] + at.column for at in (spans[node].start, spans[node].end))
            mutated = source[:start] + module.code_for_node(replacement) + source[end:]
        change = _shown(module.code_for_node(node), module.code_for_node(replacement))
        yield Mutant(file, spans[node].start.line, mutated, change, _rule_that_skips(path))


def _changes(node: cst.CSTNode, above: list[cst.CSTNode]) -> Iterator[tuple[list[cst.CSTNode], cst.CSTNode]]:
    """The path to a node, and its replacement. mutmut's own walk leaves out constants and decorated code."""
    called = node.func.value if isinstance(node, cst.Call) and isinstance(node.func, cst.Name) else None
    if isinstance(node, cst.Annotation | cst.Decorator) or called in NEVER_MUTATE_FUNCTION_CALLS:
        return
    path = [*above, node]
    for node_type, _, operator in mutation_operators:
        if isinstance(node, node_type):
            yield from ((path, replacement) for replacement in operator(node))
    for child in node.children:
        yield from _changes(child, path)


def _rule_that_skips(path: list[cst.CSTNode]) -> str | None:
    if any(isinstance(node, cst.Assign) and m.matches(node, _TYPE_DEFINITION) for node in path):
        return "type"
    text = path[-1].raw_value if isinstance(path[-1], cst.SimpleString) else ""
    if _SENTENCE.fullmatch(text):
        return "description"
    if re.search("[a-z] [a-z]", text) and any(m.matches(node, _MAKES_AN_ERROR) for node in path):
        return "message"
    return None


def _shown(old: str, new: str) -> str:
    """Both, from shortly before the place where they differ."""
    old, new = " ".join(old.split()), " ".join(new.split())
    start = max(0, len(commonprefix([old, new])) - 20)  # noqa: RUF071 (these are not paths)
    return f"{old[start : start + 60]}  →  {new[start : start + 60]}"
