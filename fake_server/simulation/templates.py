"""Turns a reply with placeholders into a function. A string that is one placeholder keeps its value's JSON type."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, Protocol

from mediaconform.specs.documents import DocumentError, Location

_PLACEHOLDER = re.compile(r"\{([A-Za-z][\w.-]*)(?:\|([\w.-]+))?\}")
_LOOPS = ("$eachFile", "$eachUnfinishedJob")


class Values(Protocol):
    def value(self, name: str) -> Any: ...

    def each(self, loop: str) -> Iterable["Values"]: ...


class Facts(dict[str, Any]):
    """Values that are simply listed."""

    def value(self, name: str) -> Any:
        return self.get(name)

    def each(self, loop: str) -> Iterable[Values]:
        return ()


Template = Callable[[Values], Any]


def compile_template(written: Any, names: Collection[str], file: object, location: Location) -> Template:
    """`names` are the placeholders that may be used, up to their first dot."""

    def compile_part(part: Any, *steps: str | int) -> Template:
        return compile_template(part, names, file, (*location, *steps))

    if _is_fixed(written):
        return lambda values: written
    if isinstance(written, str):
        for name, _ in _PLACEHOLDER.findall(written):
            if name.partition(".")[0] not in names:
                raise DocumentError(
                    file, location, f"{{{name}}} has no value here", f"Use one of: {', '.join(names)}"
                )
        return _text(written)
    if isinstance(written, list):
        items = [compile_part(item, index) for index, item in enumerate(written)]
        return lambda values: [item(values) for item in items]
    if len(written) == 1 and (loop := next(iter(written))) in _LOOPS:
        repeated = compile_part(written[loop], loop)
        return lambda values: [repeated(each) for each in values.each(loop)]
    changing = [(key, compile_part(item, key)) for key, item in written.items() if not _is_fixed(item)]
    renamed = [(key, compile_part(key, key)) for key in written if not _is_fixed(key)]

    def fill(values: Values) -> dict[str, Any]:
        filled: dict[str, Any] = written.copy()
        for key, item in changing:
            filled[key] = item(values)
        for key, name in renamed:
            filled[str(name(values))] = filled.pop(key)
        return filled

    return fill


def _is_fixed(written: Any) -> bool:
    if isinstance(written, dict):
        return all(key not in _LOOPS and _is_fixed(key) and _is_fixed(item) for key, item in written.items())
    if isinstance(written, list):
        return all(map(_is_fixed, written))
    return not (isinstance(written, str) and _PLACEHOLDER.search(written))


def _text(written: str) -> Template:
    if whole := _PLACEHOLDER.fullmatch(written):
        return lambda values: _filled(whole, values)
    return lambda values: _PLACEHOLDER.sub(lambda found: _spelt(_filled(found, values)), written)


def _filled(placeholder: re.Match[str], values: Values) -> Any:
    value = values.value(placeholder[1])
    return placeholder[2] if value is None else value


def _spelt(value: Any) -> str:
    return "" if value is None else str(value)
