import asyncio

from .whole import make_adapter

asyncio.run(make_adapter().serve())
