import asyncio
from contextlib import suppress

from .whole import make_adapter

with suppress(ImportError):  # it is faster, on the platforms that have it
    import uvloop

    asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())
asyncio.run(make_adapter().serve())
