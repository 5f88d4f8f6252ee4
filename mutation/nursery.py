"""A process that imports a copy of the reference once, then forks an adapter for each order it gets.

An order is JSON on a socket, with the adapter's three standard streams attached. The child answers with its pid.
"""

import asyncio
import functools
import gc
import importlib
import json
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any, NoReturn

from .board import Board
from .guard import confine

PACKAGE = "mediaconform.reference"
CPU_SECONDS = 4  # for one call. Processor time, so that a busy machine does not use it up.
MAX_ORDER_BYTES = 2**17
_LATE_IMPORTS = ["httpcore", "anyio._backends._asyncio", "encodings.idna", "concurrent.futures.thread"]


class Nursery:
    def __init__(self, root: Path, folder: Path, offsets: dict[str, int]) -> None:
        self._root, self._folder = root, folder
        self._offsets = {str(root / file): offset for file, offset in offsets.items()}
        self._board = Board(folder / "board")
        self._modules = [_module_name(file) for file in offsets if not file.endswith("__main__.py")]
        _warm_libraries()
        self._import_reference()
        if not str(sys.modules[PACKAGE].__file__).startswith(str(root)):
            raise SystemExit(f"{PACKAGE} was not imported from its copy in {root}")
        self._functions: dict[str, list[FunctionType]] = {}
        for each in gc.get_objects():
            if isinstance(each, FunctionType) and each.__code__.co_filename in self._offsets:
                self._functions.setdefault(each.__code__.co_filename, []).append(each)
        gc.freeze()

    def serve(self, orders: socket.socket) -> None:
        while True:
            order, streams, _, _ = socket.recv_fds(orders, MAX_ORDER_BYTES, 3)
            if not order:
                return
            with suppress(ChildProcessError):  # only now, so that no pid is reused while the lane may kill it
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            if os.fork() == 0:
                self._become_adapter(json.loads(order), streams, orders)
            for stream in streams:
                os.close(stream)

    def _become_adapter(self, order: dict[str, Any], streams: list[int], orders: socket.socket) -> NoReturn:
        try:
            os.setsid()
            orders.send(str(os.getpid()).encode())
            orders.close()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            confine(self._folder / "work", self._board.ports)
            if "file" in order:
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
                self._mutate(order)
            else:
                sys.settrace(self._trace)
                threading.settrace(self._trace)
                self._import_reference()
            asyncio.run(self._adapter(tracing="file" not in order).serve())
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _mutate(self, order: dict[str, Any]) -> None:
        path = self._root / order["file"]
        source = path.read_text("utf-8")
        code = compile(source[: order["start"]] + order["replacement"] + source[order["end"] :], path, "exec")
        if order["atImport"] or not self._swap_function(code, order["scope"]):
            self._import_reference(code)

    def _swap_function(self, code: CodeType, scope: str) -> bool:
        """Quicker than a new import, and the same for a function that no import runs."""
        live = [
            each for each in self._functions.get(code.co_filename, ()) if each.__code__.co_qualname == scope
        ]
        mutated = [each for each in _nested(code) if each.co_qualname == scope]
        if len(live) != 1 or len(mutated) != 1 or live[0].__code__.co_freevars != mutated[0].co_freevars:
            return False
        live[0].__code__ = mutated[0]
        return True

    def _import_reference(self, mutated: CodeType | None = None) -> None:
        for name in self._modules:
            sys.modules.pop(name, None)
        if mutated:
            loader: Any = importlib.machinery.SourceFileLoader
            get_code = loader.get_code
            loader.get_code = lambda self, name: (
                mutated if self.path == mutated.co_filename else get_code(self, name)
            )
        for name in self._modules:
            importlib.import_module(name)

    def _adapter(self, *, tracing: bool) -> Any:
        adapter = sys.modules[f"{PACKAGE}.adapter.loop"].Adapter()
        receive = adapter._receive
        members = (
            [each for name in self._modules for each in vars(sys.modules[name]).values()] if tracing else []
        )
        caches = [each for each in members if hasattr(each, "cache_clear")]

        async def receive_within_bounds(message: dict[str, Any]) -> None:
            if message["type"] == "run":
                signal.setitimer(signal.ITIMER_PROF, 0 if tracing else CPU_SECONDS)
                for cache in caches:  # a hit would hide the lines that this case relies on
                    cache.cache_clear()
            await receive(message)

        adapter._receive = receive_within_bounds
        return adapter

    def _trace(self, frame: FrameType, event: str, _: object) -> Any:
        offset = self._offsets.get(frame.f_code.co_filename)
        if offset is None:
            return None
        if event == "line":
            self._board.mark(offset + frame.f_lineno)
        return self._trace


def _module_name(file: str) -> str:
    return f"{PACKAGE}.{file.removesuffix('.py').replace('/', '.')}".removesuffix(".__init__")


def _nested(code: CodeType) -> list[CodeType]:
    return [
        code,
        *(each for const in code.co_consts if isinstance(const, CodeType) for each in _nested(const)),
    ]


def _warm_libraries() -> None:
    """Do once what each adapter would do at its first call."""
    import httpx

    from mediaconform.specs import schema
    from mediaconform.specs.documents import DocumentError

    for name in _LATE_IMPORTS:
        importlib.import_module(name)
    httpx.create_ssl_context = functools.cache(httpx.create_ssl_context)
    httpx.create_ssl_context()
    with suppress(DocumentError):
        schema.check("style", {})


if __name__ == "__main__":
    root, folder, offsets = json.loads(sys.argv[1])
    Nursery(Path(root), Path(folder), offsets).serve(socket.socket(fileno=int(sys.argv[2])))
