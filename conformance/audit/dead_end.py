"""A proxy that forwards nothing, and notes which hosts it was asked for."""

import asyncio
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

from mediaconform.fake_server import listeners

_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy")
_REFUSAL = b"HTTP/1.1 403 Not The Simulated Provider\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"


class DeadEnd:
    """Use it with `async with`."""

    async def __aenter__(self) -> Self:
        self.hosts: dict[str, None] = {}
        bound = listeners.bind()
        url = f"http://127.0.0.1:{bound.getsockname()[1]}"
        self.environment = {**dict.fromkeys(_PROXY_VARIABLES, url), "NODE_USE_ENV_PROXY": "1"}
        self._server = await asyncio.start_server(self._refuse, sock=bound)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()

    async def _refuse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError):
            method, target, _ = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split(" ", 2)
            host = urlsplit(f"//{target}" if method == "CONNECT" else target).hostname or ""
            self.hosts[host] = None
            writer.write(_REFUSAL)
        writer.close()
