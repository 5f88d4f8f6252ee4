"""A simulated provider with a client that has its key."""

from contextlib import asynccontextmanager

import httpx

from mediaconform.fake_server.simulation.provider_files import load_provider
from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.simulation.simulator import KEY


@asynccontextmanager
async def provider(name, *faults):
    loaded = load_provider(name)
    headers = {
        place.removeprefix("header."): before[0] + KEY for place, before in list(loaded.auth.items())[:1]
    }
    async with (
        ProviderServer(loaded) as fake,
        httpx.AsyncClient(base_url=fake.origins["server"], headers=headers, trust_env=False) as http,
    ):
        for fault in faults:
            fake.simulator.inject(fault)
        yield fake, http
