"""Where an audited program runs: simulated providers, with a place for its processes and its files."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol

from mediaconform.fake_server.simulation.server import ProviderServer


class Process(Protocol):
    @property
    def status(self) -> int | None:
        """None while it runs."""


@dataclass(frozen=True)
class Room:
    """How much a run may use, or has used, in bytes."""

    disk: int
    memory: int
    output: int


class World(ProviderServer):
    other_hosts: dict[str, None]  # that the program asked for, and was refused
    out_folder: str  # MEDIACONFORM_OUT

    @abstractmethod
    async def start(self, argv: Sequence[str], env: Mapping[str, str], streams: Sequence[int]) -> Process:
        """Raises OSError if the program cannot be started."""

    @property
    @abstractmethod
    def has_processes(self) -> bool: ...

    @abstractmethod
    async def stop(self) -> None:
        """End every process."""

    @abstractmethod
    def files(self) -> Iterator[tuple[str, BinaryIO]]:
        """Each that the program has written, by its whole path."""

    def original_of(self, path: str) -> Path | None:
        """The machine's own file, where the program has changed only a copy."""
        return None

    @property
    def used(self) -> Room:
        return Room(0, 0, 0)

    @property
    def excess(self) -> str | None:
        """Completes "the program …", if it has run out of room."""
        return None
