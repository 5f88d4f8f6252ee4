"""A caller's input files.

Invariant: a string opens a local file only inside a folder that the host allows. A path object and bytes
are the host's own, since a model can write neither.
"""

import os
import stat
from pathlib import Path
from typing import Any

import httpx

from ..binary import EXTENSIONS, Bounds, validate
from ..binary.jpeg import first_picture
from ..core.errors import Code, MediaError
from ..core.http import Client, Request
from ..download import inline
from ..download.guard import HTTP, AddressGuard
from ..safety.arguments import argument_error
from ..safety.caps import capped_body
from ..safety.options import Options
from .entry import WireEntry
from .templates import File, Files

MAX_INPUT_BYTES = 100 * 2**20
MAX_FILES = 32
NATIVE = (bytes, bytearray, memoryview, os.PathLike)


def as_json(source: Any) -> Any:
    """A file argument, for the checks that know only JSON."""
    if isinstance(source, list):
        return ["" if isinstance(item, NATIVE) else item for item in source]
    return "" if isinstance(source, NATIVE) else source


def input_file(entry: WireEntry, name: str, index: int, mime_type: str, content: bytes) -> File:
    number = f"-{index + 1}" if index else ""
    # Providers go by the name, and some that read Matroska know it only as webm.
    extension = EXTENSIONS[mime_type].replace("mkv", "webm")
    content = first_picture(content) if mime_type == "image/jpeg" else content
    return File(f"{name}{number}.{extension}", mime_type, content, entry.params[name].file)


class FileParameter:
    def __init__(self, entry: WireEntry, name: str, options: Options) -> None:
        self.name = name
        self._entry = entry
        self._rules = entry.params[name]
        self._folders = options.get("input_dirs", ())
        self._cap = options.get("max_input_bytes", MAX_INPUT_BYTES)
        self._guard = AddressGuard(entry.verb, options.get("allow_private_origins", ()))

    def take(self, given: object) -> Files:
        """Each input as a checked file, or else as the URL that it is."""
        sources = given if isinstance(given, list) else [given]
        most = min(MAX_FILES, self._rules.max_files)
        if not 1 <= len(sources) <= most:
            raise self._fault(f"must have 1 to {most} files")
        return Files(self._take(source, index) for index, source in enumerate(sources))

    def stand_ins(self, files: Files) -> Files:
        """Small values of the kinds that the start will be given."""
        rules, tiny = self._rules, input_file(self._entry, self.name, 0, "image/png", b"\0")
        is_text = [rules.file == "upload" or (isinstance(file, str) and rules.passes_urls) for file in files]
        return Files("ref" if each else tiny for each in is_text)

    async def fetched(self, given: Files, client: Client) -> Files:
        files = list(given)
        for index, file in enumerate(files):
            if isinstance(file, str) and not self._rules.passes_urls:
                # A model may have written the URL, so even the base origin gets no key and no exception.
                request = Request("GET", file, anonymous=True, before_hop=self._guard)
                files[index] = self._checked(await client.send(request, self._read_reply), index)
        return Files(files)

    async def _read_reply(self, response: httpx.Response) -> bytes:
        if response.status_code != 200:
            raise self._fault(f"cannot be fetched: HTTP {response.status_code}")
        pieces = capped_body(response, self._cap, self._entry.verb, "maxInputBytes")
        return b"".join([piece async for piece in pieces])

    def _checked(self, content: bytes, index: int) -> File:
        if len(content) > self._rules.max_bytes:
            raise self._fault(f"is over the provider's limit of {self._rules.max_bytes} bytes", "too_large")
        wanted = self._rules.types
        types = [known for known in EXTENSIONS if known in wanted or known.split("/")[0] + "/*" in wanted]
        try:
            info = validate(content, Bounds(types if wanted else None, self._cap))
        except MediaError as error:
            raise self._fault(f"cannot be used: {error}", error.code) from None
        return input_file(self._entry, self.name, index, info.mime_type, content)

    def _fault(self, problem: str, code: Code = "invalid_argument") -> MediaError:
        return argument_error(self._entry.verb, self.name, problem, code)

    def _take(self, source: object, index: int) -> File | str:
        if isinstance(source, str) and HTTP.match(source):
            return source
        if self._rules.file == "url":
            raise self._fault("must be an http(s) URL for this style")
        return self._checked(self._content(source), index)

    def _content(self, source: object) -> bytes:
        if isinstance(source, bytes | bytearray | memoryview):
            return bytes(source)
        if isinstance(source, str) and inline.is_data_uri(source):
            return inline.decode_data_uri(source)[0]
        try:
            if isinstance(source, os.PathLike):
                return self._read(os.path.realpath(source))
            if isinstance(source, str):
                return self._read(self._allowed(source))
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or "it is not a path"
            raise self._fault(f"cannot be read: {reason}") from None
        raise self._fault("must be a URL, a data: URI or a path")

    def _allowed(self, text: str) -> str:
        if self._folders:
            path = os.path.realpath(Path(self._folders[0], text))
            inside = any(Path(path).is_relative_to(os.path.realpath(folder)) for folder in self._folders)
            # After a loop of links, realpath may stop resolving.
            if inside and os.path.realpath(path) == path:
                return path
        raise self._fault("is neither a URL nor a file in a folder that inputDirs allows", "path_denied")

    def _read(self, path: str) -> bytes:
        # A pipe would block the open, and a link put there since the check must not be followed.
        careful = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | careful)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise self._fault("is not a regular file")
            if status.st_size > self._cap:
                raise self._fault(f"is over the cap of {self._cap} bytes. Raise maxInputBytes", "too_large")
            return file.read(status.st_size)
