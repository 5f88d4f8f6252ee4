"""The two bubblewrap commands that make a box."""

import os
import re
import shutil
import sys
from pathlib import Path

from .errors import NoBox

LAYER = "/dev/layer"  # as in prepare.py, which can import nothing of ours
_HERE = Path(__file__).parent
_PYTHON = (sys.executable, "-I", "-S", "-B")
_CAP_SYS_ADMIN = 21
# Root in the box may use other users' files, as it may outside. It gets no power over the box itself.
_ROOTS_POWERS = ("CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_CHOWN", "CAP_SETUID", "CAP_SETGID", "CAP_KILL")


def first_stage(disk_bytes: int) -> list[str]:
    """Its last word is still to come: the descriptor of its socket."""
    as_root = [] if _is_real_root() else ["--unshare-user", "--uid", "0", "--gid", "0"]
    return [
        *(_bubblewrap(), *as_root, "--cap-add", "ALL", "--unshare-net", "--die-with-parent"),
        *("--dev-bind", "/", "/", "--dev", "/dev", "--size", str(disk_bytes), "--tmpfs", LAYER),
        *("--", *_PYTHON, str(_HERE / "prepare.py")),
    ]


def second_stage(control: int, folder: Path, memory_bytes: int) -> list[str]:
    as_before = ["--unshare-user", "--uid", str(os.getuid()), "--gid", str(os.getgid())]
    powers = [word for name in _ROOTS_POWERS for word in ("--cap-add", name)]
    return [
        *(_bubblewrap(), "--cap-drop", "ALL", *(powers if _is_real_root() else as_before)),
        *("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--new-session", "--die-with-parent"),
        *("--bind", f"{LAYER}/root", "/", "--ro-bind", "/sys", "/sys"),
        *("--proc", "/proc", "--remount-ro", "/proc"),  # or root could change the kernel's settings
        *(
            "--dev",
            "/dev",
            "--bind",
            f"{LAYER}/shm",
            "/dev/shm",
            "--remount-ro",
            "/dev",
            "--chdir",
            str(folder),
        ),
        *("--", *_PYTHON, str(_HERE / "agent.py"), str(control), str(memory_bytes)),
    ]


def _bubblewrap() -> str:
    if sys.platform != "linux":
        raise NoBox("this is not Linux")
    if path := shutil.which("bwrap"):
        return path
    raise NoBox("bubblewrap (bwrap) is not installed")


def _is_real_root() -> bool:
    """Root in a container mostly lacks the power to mount, and then needs a user namespace like anyone else."""
    powers = re.findall(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())
    return os.getuid() == 0 and bool(int(powers[0], 16) >> _CAP_SYS_ADMIN & 1)
