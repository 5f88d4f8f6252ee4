"""The program runs in a box, where every provider answers: on a loopback port, and under its real host names."""

import asyncio
import functools
import os
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import BinaryIO, Self

from mediaconform.box import fast_clock
from mediaconform.box.box import Address, Box, Boxed, Layout
from mediaconform.box.network import NAME_SERVER, RESOLV_CONF, NameRefuser, let_through
from mediaconform.conformance.errors import UsageError
from mediaconform.fake_server.clocks import Clock, RealClock
from mediaconform.fake_server.posting import loopback_socket
from mediaconform.fake_server.script import ORIGINS
from mediaconform.fake_server.simulation.injections import Disturbance
from mediaconform.fake_server.simulation.provider import Provider
from mediaconform.fake_server.simulation.server import variables_of
from mediaconform.fake_server.simulation.simulator import BY_HOST_NAME, KEY, Simulator
from mediaconform.fake_server.simulation.sites import Site, sites_at, sites_by_name
from mediaconform.fake_server.tls import Authority, new_authority

from .worlds import Room, World

_OUT = "/mediaconform/out"
_CERTIFICATE = "/mediaconform/authority.pem"
_SYSTEM_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"  # for a program that drops our variables
_REAL_HOSTS = Address("tcp", "127.0.0.3", 443)
_FIRST_PORT = 61_000  # above those that Linux hands out


class Network:
    """What is the same in every box of an audit."""

    def __init__(
        self,
        main: Provider | None,
        providers: Sequence[Provider],
        allowed_ports: Sequence[int],
        *,
        http: bool,
    ) -> None:
        self.main = main
        self.providers = providers
        self.allowed = [Address("tcp", "127.0.0.1", port) for port in dict.fromkeys(allowed_ports)]
        self.sites: dict[str, Site] = {}
        self.listeners: dict[Address, str] = {_REAL_HOSTS: BY_HOST_NAME}
        self.variables: dict[str, str] = {}
        ports = (port for port in range(_FIRST_PORT, 65_536) if port not in allowed_ports)
        for provider in self.providers:
            self._add(provider, ports, "http" if http else "https")
        self._by_name = {
            name: site for each in reversed(self.providers) for name, site in sites_by_name(each).items()
        }
        self.sites |= self._by_name
        context, self._certificate = new_authority(self._by_name)
        self.authority = Authority(context, _CERTIFICATE)

    def _add(self, provider: Provider, ports: Iterator[int], scheme: str) -> None:
        at = {
            name: Address("tcp", "127.0.0.2" if name == "stranger" else "127.0.0.1", next(ports))
            for name in ORIGINS
        }
        origins = {name: f"{scheme}://{address.host}:{address.port}" for name, address in at.items()}
        for origin, site in sites_at(provider, origins).items():
            self._listen(at[origin], site)
        self.variables = variables_of(provider, origins) | self.variables  # the main provider's come first
        usual = Address("tcp", "127.0.0.1", provider.local_port or 0)
        if usual.port and usual not in (*self.allowed, *self.listeners):
            self._listen(
                usual, sites_at(provider, origins | {"server": f"http://127.0.0.1:{usual.port}"})["server"]
            )

    def _listen(self, address: Address, site: Site) -> None:
        self.sites[site.url], self.listeners[address] = site, site.url

    @property
    def file_origins(self) -> list[str]:
        return [site.url for site in self.sites.values() if site.origin != "server"]

    @property
    def files(self) -> dict[str, str]:
        hosts = [f"127.0.0.1 localhost {socket.gethostname()}", "::1 localhost"]
        hosts += (f"{_REAL_HOSTS.host} {name}" for name in self._by_name)
        trust = dict.fromkeys((_CERTIFICATE, _SYSTEM_CERTIFICATES), self._certificate)
        return {"/etc/hosts": "\n".join([*hosts, ""]), "/etc/resolv.conf": RESOLV_CONF, **trust}


class Sealed(World):
    out_folder = _OUT

    def __init__(
        self, network: Network, folder: Path, room: Room, disturbance: Disturbance, speed: int = 1
    ) -> None:
        super().__init__(network.providers[0], network.authority, disturbance=disturbance)
        self.other_hosts = {}
        self.speed = speed
        self._is_disk_filled = False
        self._network = network
        self._room = room
        self._exits = AsyncExitStack()
        sockets = [*network.listeners, *network.allowed, NAME_SERVER]
        self._box = Box(Layout(folder, room.disk, room.memory, sockets, network.files, [_OUT]))

    async def _open(self) -> None:
        network, loop = self._network, asyncio.get_running_loop()
        if _REAL_HOSTS.port in (address.port for address in network.allowed):
            raise UsageError(
                "--allow-port 443: in the box, that port leads to the simulated providers. Use another."
            )
        box = await self._exits.enter_async_context(self._box)
        self.origins = {name: next(iter(network.sites.values())).urls[name] for name in ORIGINS}
        for address, name in network.listeners.items():
            tls = None if name.startswith("http:") else network.authority.server_context
            await self._serve_on(box.sockets[address], tls, "server", name)
        for address in network.allowed:
            relay = functools.partial(let_through, address.port)
            self._to_close.append(await asyncio.start_server(relay, sock=box.sockets[address]))
        refuser = NameRefuser(lambda name: self.other_hosts.setdefault(name))
        names, _ = await loop.create_datagram_endpoint(lambda: refuser, sock=box.sockets[NAME_SERVER])
        self._exits.callback(names.close)

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self.reset(RealClock(self.speed))
        return self

    async def __aexit__(self, error_type: object = None, *_: object) -> None:
        async with self._exits:
            await super().__aexit__(error_type)

    def _new_simulator(self, clock: Clock, seed: int | None) -> Simulator:
        return Simulator(self._network.sites, clock, self._disturbance, takes_any_key=True)

    @property
    def settings(self) -> dict[str, str]:
        return super().settings if self._network.main else {"MEDIACONFORM_API_KEY": KEY}

    @property
    def environment(self) -> dict[str, str]:
        file_origins = " ".join(self._network.file_origins)
        return (
            self._network.variables
            | super().environment
            | {"MEDIACONFORM_OUT": _OUT, "MEDIACONFORM_FILE_ORIGINS": file_origins}
            | (fast_clock.variables(self.speed) if self.speed > 1 else {})
        )

    async def start(self, argv: Sequence[str], env: Mapping[str, str], streams: Sequence[int]) -> Boxed:
        return await self._box.start(argv, env, streams)

    async def connect(self, url: str) -> tuple[socket.socket, bool] | None:
        return await loopback_socket(url, self._box.new_socket)

    def keeps_its_own_time(self) -> bool:
        return self._box.clock_check.has_failed()

    def fill_disk(self) -> None:
        if not self._is_disk_filled:
            self._is_disk_filled = True
            self._box.layer.fill()

    @property
    def has_processes(self) -> bool:
        return self._box.processes > 0

    async def stop(self) -> None:
        await self._box.stop()

    def files(self) -> Iterator[tuple[str, BinaryIO]]:
        return self._box.layer.files()

    def original_of(self, path: str) -> Path | None:
        return Path(path) if os.path.isfile(path) else None  # noqa: PTH113 (Path.is_file can raise)

    @property
    def used(self) -> Room:
        return Room(self._box.layer.used_bytes, self._box.peak_memory_bytes, 0)

    @property
    def excess(self) -> str | None:
        if self._box.peak_memory_bytes > self._room.memory:
            return f"took over {self._room.memory >> 20:,} MiB of memory"
        has_filled_it = self._box.layer.is_full and not self._is_disk_filled
        return f"filled its disk of {self._room.disk >> 20:,} MiB" if has_filled_it else None
