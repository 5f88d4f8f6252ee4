"""A `run` message, as an op sees it."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import cast

from ..core.host import Host, Options
from ..core.values import JsonObject
from ..engine import Engine


@dataclass(frozen=True)
class Request:
    message: JsonObject
    host: Host
    engine: Callable[[], Engine]  # the same engine for as long as the styles stay equal

    @property
    def options(self) -> Options:
        """The message's options, under their Python names."""
        given = self.message.get("options", {})
        renamed = {re.sub("[A-Z]", r"_\g<0>", name).lower(): value for name, value in given.items()}
        return cast(Options, {name: renamed[name] for name in renamed.keys() & Options.__optional_keys__})


Op = Callable[[Request], Awaitable[object]]
