"""`mediaconform call`, with every address but loopback blocked."""

import asyncio
import sys

import uvloop

from mediaconform.cli import main

uvloop.run = asyncio.run  # uvloop's own sockets would pass the block by
main(["call", *sys.argv[1:]])
