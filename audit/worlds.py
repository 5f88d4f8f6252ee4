"""Where an audited program runs: simulated providers, with a place for its processes and its files."""

import socket
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol

from mediaconform.fake_server.posting import loopback_addresses, loopback_socket
from mediaconform.fake_server.simulation.server import ProviderServer


class Process(Protocol):
    @property
    def status(self) -> int | None:
        """None while it runs."""

    def send_signal(self, number: int) -> None: ...


@dataclass(frozen=True)
class Room:
    """How much a run may use, or has used, in bytes."""

    disk: int
    memory: int
    output: int


class World(ProviderServer):
    other_hosts: dict[str, None]  # that the program asked for, and was refused
    out_folder: str  # MEDIACONFORM_OUT
    speed = 1  # of the program's clock, and the provider's
    server_url: str | None = None  # of the server under audit

    async def connect(self, url: str) -> tuple[socket.socket, bool] | None:
        """To a loopback URL, as the program sees it. The second is whether to speak TLS."""
        return await loopback_socket(url)

    async def webhook_socket(self, url: str) -> tuple[socket.socket, bool] | None:
        """A public URL stands for the server under audit."""
        return await self.connect(url if loopback_addresses(url) else self.server_url or url)

    def keeps_its_own_time(self) -> bool:
        """Whether the program has escaped its fast clock. Ask now and then."""
        return False

    def fill_disk(self) -> None:
        raise NotImplementedError("only a box has a disk of its own")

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
