"""Reads all that a program wrote, piece by piece, and keeps only what the judge can use."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from mediaconform.box.layer import TooMuch
from mediaconform.conformance.judge.keys import shows_key
from mediaconform.fake_server.simulation.visits import Visit

_PIECE_BYTES = 2**20
_OVERLAP_BYTES = 2**15  # more than anything that is looked for
_SHOWN_BYTES = 2**16  # of each end of a stream
_GAP = "\n…\n".encode()  # stands for bytes that are left out
_DAMAGED = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile)
_MEDIA = re.compile(
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8|RIFF|OggS|fLaC|ID3|\xff[\xe2-\xfb]|\x1aE\xdf\xa3|FORM|II\*\0|MM\0\*|%PDF|....ftyp"
)


@dataclass
class Reader:
    visits: Sequence[Visit]
    keys: Collection[str]
    budget: int  # of bytes to read, which an archive or a sparse file could make endless

    results: dict[str, bytes] = field(default_factory=dict)  # the files that may be its media
    records: dict[str, bytes] = field(default_factory=dict)  # what we looked for in all others
    sizes: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        jobs = {visit.job for visit in self.visits if visit.job}
        files = [file for job in jobs for file in job.files]
        media = {file.media.data for file in files}
        self._forms_of_media = media | {file.media.base64.encode() for file in files}
        replies = (visit.exchange.reply for visit in self.visits)
        self._sent = media | {each.content for each in replies if each and isinstance(each.content, bytes)}
        marks = [job.id for job in jobs] + [mark for file in files for mark in (file.id, *file.signatures)]
        self._sought = self._forms_of_media | set(map(str.encode, marks))

    def stream(self, stream: IO[bytes]) -> bytes:
        """Its two ends, for a report, and whatever we look for in between."""
        stream.seek(0)
        _, size, found = self._search(stream, self.keys)
        stream.seek(0)
        if size <= 2 * _SHOWN_BYTES:
            return stream.read()
        start = stream.read(_SHOWN_BYTES)
        stream.seek(size - _SHOWN_BYTES)
        return _GAP.join([start, *found, stream.read()])

    def file(self, name: str, file: IO[bytes], *, is_output: bool, original: Path | None = None) -> None:
        """A key that the machine's own file has already, the `original`, was not put there by this run."""
        for inner_name, content in _contents(name, file):
            start, size, found = self._search(content, self.keys)
            if original and (keys := [key for key in self.keys if key.encode() in found]):
                with suppress(OSError), original.open("rb") as before:
                    found -= self._search(before, keys)[2] & set(map(str.encode, keys))
            is_ours = size == len(start) and any(_is_made_of(start, sent) for sent in self._sent)
            has_media = any(each in self._forms_of_media for each in found)
            if is_output or is_ours or has_media or _MEDIA.match(start):
                self.results[inner_name] = start if is_ours or not size else _GAP.join([b"", *found, b""])
                self.sizes[inner_name] = size
            elif found := found | {each for each in self._sought if each in inner_name.encode()}:
                self.records[f"the file {inner_name}"] = _GAP.join(found)

    def _search(self, stream: IO[bytes], keys: Collection[str]) -> tuple[bytes, int, set[bytes]]:
        """Its start, its size, and what it holds. A damaged archive is read as far as it goes."""
        start, size, window, found = b"", 0, b"", set[bytes]()
        with suppress(*_DAMAGED):
            while piece := stream.read(_PIECE_BYTES):
                start, size, self.budget = (
                    start or piece[:_OVERLAP_BYTES],
                    size + len(piece),
                    self.budget - len(piece),
                )
                if self.budget < 0:
                    raise TooMuch("wrote files that unpack to far more than its disk holds")
                window = window[-_OVERLAP_BYTES:] + piece
                found |= {each for each in self._sought - found if each in window}
                found |= {key.encode() for key in keys if shows_key(key, window)}
        return start, size, found


def _is_made_of(data: bytes, sent: bytes) -> bool:
    """All or a part of what we sent, or that with more before it."""
    return bool(data and sent) and (sent.startswith(data) or sent.endswith(data) or data.endswith(sent))


def _contents(name: str, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    """What is in a ZIP or a gzip counts as files too. One that does not unpack is read as it is."""
    start = file.read(4)
    file.seek(0)
    with suppress(*_DAMAGED, RuntimeError):  # the last is for one with a password
        if start == b"PK\3\4":
            archive = zipfile.ZipFile(file)
            yield from ((f"{name}/{each.filename}", archive.open(each)) for each in archive.infolist())
            return
        if start.startswith(b"\x1f\x8b\x08"):
            yield name, gzip.open(file)  # type: ignore[misc]  # noqa: SIM115
            return
    file.seek(0)
    yield name, file
