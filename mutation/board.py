"""Memory that a lane shares with its adapters. What an adapter writes there outlives it, even if it is killed."""

import mmap
import re
import struct
from collections.abc import Sequence
from pathlib import Path

_PORTS = struct.Struct("3H")


class Board:
    """The ports of the case in hand, then a byte for each line of the reference."""

    def __init__(self, path: Path) -> None:
        with path.open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), 0)

    @classmethod
    def create(cls, path: Path, lines: int) -> "Board":
        path.write_bytes(bytes(_PORTS.size + lines))
        return cls(path)

    def ports(self) -> tuple[int, ...]:
        return _PORTS.unpack_from(self._memory)

    def open_ports(self, ports: Sequence[int]) -> None:
        _PORTS.pack_into(self._memory, 0, *[*ports, 0, 0, 0][:3])

    def mark(self, line: int) -> None:
        self._memory[_PORTS.size + line] = 1

    def take_marks(self) -> int:
        """The lines marked since the last time, as a bit for each."""
        marks = self._memory[_PORTS.size :]
        self._memory[_PORTS.size :] = bytes(len(marks))
        return sum(1 << mark.start() for mark in re.finditer(b"\1", marks))
