"""What a case needs around it: listeners, folders and time."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from mediaconform.fake_server.script import ORIGINS

DEFAULT_INTERVAL_MS = 5_000
DEFAULT_TIMEOUT_MS = 600_000
WAIT_KEYS = ("intervalMs", "stallMs", "everyMs")
DATA_KEYS = ("defaults", "args", "body", "rawBody", "bytes", "input")  # may use our names for other things

_PLACEHOLDER = re.compile(r"\{(server|cdn|stranger|dir|state)(?:\.host)?\}")


@dataclass(frozen=True)
class Setting:
    origins: tuple[str, ...]
    folders: tuple[str, ...]
    deadlines_ms: tuple[int, ...]
    waits_ms: tuple[int, ...]
    hangs: bool
    takes_default_interval: bool
    takes_default_deadline: bool

    @property
    def has_folders(self) -> bool:
        return bool(self.folders)

    @classmethod
    def of(cls, styles: list[Any], calls: list[dict[str, Any]], files: dict[str, Any]) -> Self:
        places = set(_PLACEHOLDER.findall(json.dumps([styles, calls, files])))
        fields = list(_fields([styles, calls]))
        named = {"server", *places, *(value for key, value in fields if key == "origin" and value in ORIGINS)}
        has_files = files or "dir" in places or any("expectFiles" in call for call in calls)
        return cls(
            origins=tuple(name for name in ORIGINS if name in named),
            folders=("dir", "state") if "state" in places else ("dir",) if has_files else (),
            deadlines_ms=tuple(ms for key, ms in fields if key == "timeoutMs" and is_time(ms)),
            waits_ms=tuple(ms for key, ms in fields if key in WAIT_KEYS and is_time(ms)),
            hangs=("fault", "hang") in fields,
            takes_default_interval=any(
                key == "poll" and isinstance(poll, dict) and not is_time(poll.get("intervalMs"))
                for key, poll in fields
            ),
            takes_default_deadline=any(_lacks_a_deadline(entry) for _, entry in fields),
        )


def is_time(value: Any) -> bool:
    return type(value) in (int, float) and value > 0


def _lacks_a_deadline(entry: Any) -> bool:
    if not (isinstance(entry, dict) and "mode" in entry):
        return False
    return not (isinstance(poll := entry.get("poll"), dict) and is_time(poll.get("timeoutMs")))


def _fields(value: Any) -> Iterator[tuple[str, Any]]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict):
            for key, inner in item.items():
                if key not in DATA_KEYS:
                    yield key, inner
                    pending.append(inner)
