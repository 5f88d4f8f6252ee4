"""Reads the JSON files that people write: cases, styles, scripts, baselines."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 200

Location = tuple[str | int, ...]


class DocumentError(Exception):
    """A fault in a file: where it is, what it is, and what to do next."""

    def __init__(self, file: object, location: Iterable[str | int], problem: str, next_step: str) -> None:
        self.location = tuple(location)
        self.problem = problem
        self.next_step = next_step
        where = f"{file}: " if file else ""
        super().__init__(f"{where}at {json_path(self.location)}: {problem}. {next_step}.")


def json_path(location: Iterable[str | int], root: str = "$") -> str:
    return root + "".join(
        f".{step}"
        if re.fullmatch(r"[A-Za-z_$][\w$-]*", str(step))
        else f"[{json.dumps(step, ensure_ascii=False)}]"
        for step in location
    )


def read_document(path: Path, max_bytes: int = MAX_BYTES) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise DocumentError(path, (), f"cannot read it ({error.strerror})", "Check the path") from None
    if len(data) > max_bytes:
        raise DocumentError(path, (), f"it is over {max_bytes >> 20} MiB", "Split it")
    if not data.strip():
        raise DocumentError(path, (), "it is empty", "Check that it was saved")
    try:
        document = json.loads(data, object_pairs_hook=_object)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DocumentError(path, (), f"line {line} is not UTF-8", "Save the file as UTF-8") from None
    except ValueError as error:
        next_step = "Mend the syntax there: JSON has no comments, single quotes or trailing commas"
        raise DocumentError(path, (), f"it is not JSON: {error}", next_step) from None
    except RecursionError:
        _too_deep(path, ())
    if isinstance(document, dict | list):
        _check(path, document, ())
    return document


class _ObjectWithDuplicate(dict[str, Any]):
    """Marks the spot, since the parser's hook does not know its own location."""

    key: str


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        value = _ObjectWithDuplicate(value)
        value.key = Counter(key for key, _ in pairs).most_common(1)[0][0]
    return value


def _check(path: Path, value: dict[str, Any] | list[Any], location: Location) -> None:
    if len(location) >= MAX_DEPTH:
        _too_deep(path, location[:6])
    if isinstance(value, _ObjectWithDuplicate):
        raise DocumentError(path, location, f'the key "{value.key}" is there twice', "Keep one of them")
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict | list):
            _check(path, item, (*location, key))
        elif isinstance(item, float) and not math.isfinite(item):
            raise DocumentError(path, (*location, key), "JSON has no NaN or Infinity", "Give a finite number")


def _too_deep(path: Path, location: Location) -> NoReturn:
    raise DocumentError(path, location, f"it nests over {MAX_DEPTH} levels deep", "Flatten it") from None
