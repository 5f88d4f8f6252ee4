"""What runs in a mutant's process."""

import functools
import gc
import importlib
import os
import runpy
import signal
import sys
import threading
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from multiprocessing.connection import Connection
from pathlib import Path
from types import FrameType
from typing import Any

import httpx

from .guard import confine
from .subject import LINES, ROOT, SOURCES

PACKAGE = "mediaconform.reference"
CPU_SECONDS = 4  # for one call. Processor time, so that a busy machine does not use it up
_LATE_IMPORTS = ["httpcore", "anyio._backends._asyncio", "encodings.idna", "concurrent.futures.thread"]


@dataclass(frozen=True)
class Order:
    module: str  # the adapter, as `python -m` takes it
    mutated: dict[str, str]  # a file's new source. With none, the lines that run are marked
    scratch: Path
    environment: dict[str, str]
    ports: Sequence[int]  # this and `marks` are memory that is shared with the runner
    marks: MutableSequence[int]


def serve(order: Order, streams: Sequence[Connection]) -> None:
    os.setsid()  # the runner ends an adapter by its process group
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
    sys.stdin, sys.stdout = os.fdopen(0), os.fdopen(1, "w")
    os.environ.clear()
    os.environ.update(order.environment)
    confine(order.scratch, lambda: list(order.ports))
    if order.mutated:
        _import_from(order.mutated)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    else:
        _mark_lines(order.marks)
        _import_reference()
    _prepare_each_call(is_mutant=bool(order.mutated))
    runpy.run_module(order.module, run_name="__main__")


def _import_from(mutated: dict[str, str]) -> None:
    sources = {str(ROOT / file): source for file, source in mutated.items()}
    get_code = SourceFileLoader.get_code

    def get_mutated_code(loader: SourceFileLoader, name: str) -> Any:
        if loader.path in sources:
            return compile(sources[loader.path], loader.path, "exec")
        return get_code(loader, name)

    SourceFileLoader.get_code = get_mutated_code


def _mark_lines(marks: MutableSequence[int]) -> None:
    files = {str(ROOT / file): file for file in SOURCES}
    places = {line: index for index, line in enumerate(LINES)}

    def trace(frame: FrameType, event: str, _: object) -> Any:
        file = files.get(frame.f_code.co_filename)
        if file and event == "line":
            marks[places[file, frame.f_lineno]] = 1
        return trace if file else None

    sys.settrace(trace)
    threading.settrace(trace)


def _prepare_each_call(*, is_mutant: bool) -> None:
    adapter_class = importlib.import_module(f"{PACKAGE}.adapter.loop").Adapter
    answer = adapter_class._answer
    members = [each for name in _loaded() for each in vars(sys.modules[name]).values()]
    caches = [each for each in members if hasattr(each, "cache_clear")]

    async def prepare_and_answer(adapter: Any) -> None:
        if is_mutant:
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        else:  # what an earlier case left behind would hide lines that this one relies on
            adapter._kept = None
            for cache in caches:
                cache.cache_clear()
        await answer(adapter)

    adapter_class._answer = prepare_and_answer


def _import_reference() -> None:
    for file in SOURCES:
        importlib.import_module(f"{PACKAGE}.{file[:-3].replace('/', '.')}".removesuffix(".__init__"))


def _loaded() -> list[str]:
    return [name for name in sys.modules if name.startswith(PACKAGE)]


def warm_up() -> None:
    """Load all that the reference needs, and then forget the reference itself."""
    _import_reference()
    for name in _loaded():
        del sys.modules[name]
    for name in _LATE_IMPORTS:
        importlib.import_module(name)
    httpx.create_ssl_context = functools.cache(httpx.create_ssl_context)
    httpx.create_ssl_context()
    gc.freeze()
