"""A `run` message, as an op sees it."""

import re
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from ..core.host import Host
from ..core.values import JsonObject
from ..engine import Engine, Options


@dataclass(frozen=True)
class Request:
    message: JsonObject
    host: Host
    engine: Callable[[], Engine]  # the same engine for as long as the styles stay equal

    @property
    def args(self) -> JsonObject:
        """The message's arguments, with its `hostFiles` as the values that only a host can make."""
        files = {name: _native(file) for name, file in self.message.get("hostFiles", {}).items()}
        return {**self.message["args"], **files}

    @property
    def options(self) -> Options:
        """The message's options, under their Python names."""
        given = self.message.get("options", {})
        renamed = {python_name(name): value for name, value in given.items()}
        return cast(Options, {name: renamed[name] for name in renamed.keys() & Options.__optional_keys__})


def python_name(name: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", name).lower()


def _native(file: JsonObject | list[JsonObject]) -> object:
    if isinstance(file, list):
        return list(map(_native, file))
    return Path(file["path"]) if "path" in file else b64decode(file["base64"])
