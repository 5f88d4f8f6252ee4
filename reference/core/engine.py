"""An engine with the core alone. The full one, in ../engine.py, makes the same call with other parts."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import httpx

from .call import Call, run_job
from .errors import MediaError
from .form import CoreForm, given_arguments
from .host import Host
from .http import Client, Credentials, Reader, origin_of, tls_for
from .results import Result
from .style import Api, CoreEntry, read_api
from .tools import Tool
from .values import JsonObject
from .verbs import VERBS


class CoreEngine:
    def __init__(self, styles: Sequence[JsonObject], host: Host) -> None:
        self._host = host
        self._routes: dict[str, tuple[Api, CoreEntry]] = {}
        for verb in VERBS:
            if style := next((style for style in styles if verb in style["verbs"]), None):
                self._routes[verb] = read_api(style), CoreEntry(verb, style["verbs"][verb])

    async def generate(
        self, verb: str, args: Mapping[str, Any], provider_options: JsonObject | None = None
    ) -> Result:
        if verb not in self._routes:
            raise MediaError("invalid_argument", f'media: no style supports "{verb}"')
        api, entry = self._routes[verb]
        credentials = Credentials(api.headers_with(self._host.env), {origin_of(api.base_url)})
        transport = self._host.transport or partial(httpx.AsyncHTTPTransport, tls_for("https"))
        client = Client(verb, api, credentials, Reader(), transport)
        call = Call(self._host, client, entry.timing)
        form = CoreForm(call, entry)
        start = form.prepare(given_arguments(verb, args, entry.accepted), provider_options or {})
        async with client:
            return form.result_of(await run_job(call, form, start))

    def tools(self) -> list[Tool]:
        return [
            Tool(verb, entry.kind, entry.accepted, partial(self.generate, verb))
            for verb, (_, entry) in self._routes.items()
        ]
