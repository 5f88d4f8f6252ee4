"""Writes files that are made afresh from time to time, without ever replacing a person's own."""

import os
from pathlib import Path

from mediaconform.specs.documents import DocumentError, read_document

from ..errors import UsageError


def write_generated(path: Path, text: str, mark: tuple[str, object]) -> None:
    """`mark` is a key and its value, which an earlier version of this JSON file has too."""
    partial = path.parent / f".{path.name}.{os.getpid()}.part"
    try:
        if path.exists() and not _is_replaceable(path, mark):
            raise UsageError(f"{path}: it is there, and this command did not write it. Choose another path.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(text, encoding="utf-8")
            partial.replace(path.resolve())
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"{path}: cannot write it ({error.strerror}). Choose another path.") from None


def _is_replaceable(path: Path, mark: tuple[str, object]) -> bool:
    if not path.is_file():
        return False
    try:
        document = read_document(path)
    except DocumentError:
        return path.stat().st_size == 0
    return isinstance(document, dict) and mark in document.items()
