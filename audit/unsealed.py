"""`--no-sandbox`: the program runs on the machine itself, with its own folders and a proxy that leads nowhere."""

import asyncio
import socket
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

from mediaconform.box.layer import files_below
from mediaconform.conformance.runner.supervisor import Supervised
from mediaconform.fake_server import listeners
from mediaconform.fake_server.simulation.injections import Disturbance
from mediaconform.fake_server.simulation.provider import Provider
from mediaconform.fake_server.tls import Authority

from .worlds import World

_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy")
_REFUSAL = b"HTTP/1.1 403 Not The Simulated Provider\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"


class Unsealed(World):
    def __init__(
        self, provider: Provider, authority: Authority | None, folder: Path, disturbance: Disturbance
    ) -> None:
        super().__init__(provider, authority, disturbance=disturbance)
        self.other_hosts = {}
        self._folder = folder
        self._processes: list[Supervised] = []
        self._own = tempfile.TemporaryDirectory(prefix="mediaconform-", ignore_cleanup_errors=True)
        self.out_folder = f"{self._own.name}/out"

    async def _open(self) -> None:
        await super()._open()
        bound = listeners.bind()
        self._variables = dict.fromkeys(_PROXY_VARIABLES, f"http://127.0.0.1:{bound.getsockname()[1]}")
        self._to_close.append(await asyncio.start_server(self._refuse, sock=bound))
        for variable, name in (("MEDIACONFORM_OUT", "out"), ("TMPDIR", "tmp")):
            self._variables[variable] = f"{self._own.name}/{name}"
            Path(self._own.name, name).mkdir()

    async def __aexit__(self, error_type: object = None, *_: object) -> None:
        with self._own:
            await self.stop()
            await super().__aexit__(error_type)

    @property
    def environment(self) -> dict[str, str]:
        return {**super().environment, **self._variables, "NODE_USE_ENV_PROXY": "1"}

    async def start(self, argv: Sequence[str], env: Mapping[str, str], streams: Sequence[int]) -> Supervised:
        process, (stdin, stdout, stderr) = Supervised(), streams
        await process.spawn(argv, stdin=stdin, stdout=stdout, stderr=stderr, env=env, cwd=self._folder)
        self._processes.append(process)
        return process

    async def webhook_socket(self, url: str) -> tuple[socket.socket, bool] | None:
        """Outside a box, a public URL leads nowhere."""
        return await self.connect(url)

    @property
    def has_processes(self) -> bool:
        return any(process.has_helpers for process in self._processes)

    async def stop(self) -> None:
        await asyncio.gather(*(process.end() for process in self._processes))

    def files(self) -> Iterator[tuple[str, BinaryIO]]:
        return ((f"{self._own.name}/{path}", file) for path, file in files_below(self._own.name))

    async def _refuse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError):
            method, target, _ = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split(" ", 2)
            self.other_hosts[urlsplit(f"//{target}" if method == "CONNECT" else target).hostname or ""] = None
            writer.write(_REFUSAL)
        writer.close()
