"""How much disk, memory and output a run may use. The disk of a box is in memory too."""

import psutil

from .worlds import Room

_MIB = 2**20
_LEAST = Room(disk=128 * _MIB, memory=384 * _MIB, output=64 * _MIB)


def room_for_the_first_run() -> Room:
    memory = psutil.virtual_memory().total
    return Room(disk=min(memory // 4, 8192 * _MIB), memory=memory // 2, output=256 * _MIB)


def room_after(used: Room) -> Room:
    """Twice what the run with no fault used, and a little more."""
    return Room(_LEAST.disk + 2 * used.disk, _LEAST.memory + 2 * used.memory, _LEAST.output + 2 * used.output)


def runs_that_fit(room: Room) -> int:
    """Even if each took all of its room."""
    return max(1, psutil.virtual_memory().available // (room.disk + room.memory))
