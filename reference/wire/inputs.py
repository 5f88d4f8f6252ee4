"""A caller's input files.

Invariant: a string opens a local file only inside a folder that the host allows. A path object and bytes
are the host's own, since a model can write neither.
"""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..binary import EXTENSIONS, Bounds, validate
from ..core.errors import MediaError
from ..core.values import JsonObject
from ..download import labels
from .steps import HTTP
from .templates import File

MAX_INPUT_BYTES = 100 * 2**20
MAX_FILES = 32
NATIVE = (bytes, bytearray, memoryview, os.PathLike)


@dataclass(frozen=True)
class FileParameter:
    verb: str
    name: str
    rules: JsonObject
    folders: Sequence[str | os.PathLike[str]]
    cap: int

    def take(self, given: object) -> list[File | str]:
        """Each input as a checked file, or else as the URL that it is."""
        sources = given if isinstance(given, list) else [given]
        if not 1 <= len(sources) <= MAX_FILES:
            raise self.fault("invalid_argument", f"must have 1 to {MAX_FILES} files")
        return [self._take(source, index) for index, source in enumerate(sources)]

    @property
    def passes_urls(self) -> bool:
        return self.rules["file"] == "url" or bool(self.rules.get("passUrl"))

    def checked(self, content: bytes, index: int) -> File:
        wanted = self.rules.get("types")
        types = wanted and [known for known in EXTENSIONS if {known, known.split("/")[0] + "/*"} & {*wanted}]
        try:
            info = validate(content, Bounds(types, self.cap))
        except MediaError as error:
            raise self.fault(error.code, f"cannot be used: {error}") from None
        number = f"-{index + 1}" if index else ""
        return File(f"{self.name}{number}.{info.extension}", info.mime_type, content, self.rules["file"])

    def fault(self, code: str, problem: str) -> MediaError:
        return MediaError(code, f'{self.verb}: argument "{self.name}" {problem}')

    def _take(self, source: object, index: int) -> File | str:
        if isinstance(source, str) and HTTP.match(source):
            return source
        if self.rules["file"] == "url":
            raise self.fault("invalid_argument", "must be an http(s) URL for this style")
        return self.checked(self._content(source), index)

    def _content(self, source: object) -> bytes:
        if isinstance(source, bytes | bytearray | memoryview):
            return bytes(source)
        if isinstance(source, str) and labels.is_data_uri(source):
            return labels.decode_data_uri(self.verb, source)[0]
        try:
            if isinstance(source, os.PathLike):
                return self._read(os.path.realpath(source))
            if isinstance(source, str):
                return self._read(self._allowed(source))
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or "it is not a path"
            raise self.fault("invalid_argument", f"cannot be read: {reason}") from None
        raise self.fault("invalid_argument", "must be a URL, a data: URI or a path")

    def _allowed(self, text: str) -> str:
        if self.folders:
            path = os.path.realpath(Path(self.folders[0], text))
            inside = any(Path(path).is_relative_to(os.path.realpath(folder)) for folder in self.folders)
            if (
                inside and os.path.realpath(path) == path
            ):  # after a loop of links, realpath may stop resolving
                return path
        raise self.fault("path_denied", "is neither a URL nor a file in a folder that inputDirs allows")

    def _read(self, path: str) -> bytes:
        # A pipe would block the open, and a link put there since the check must not be followed.
        careful = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | careful)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise self.fault("invalid_argument", "is not a regular file")
            if status.st_size > self.cap:
                raise self.fault("too_large", f"is over the cap of {self.cap} bytes. Raise maxInputBytes")
            return file.read(status.st_size)
