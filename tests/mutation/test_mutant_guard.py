"""The guard that mutants run under. Each test confines a process of its own."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the mutation tool needs Linux")

CHECKOUT = Path(__file__).parents[2]


def confined(scratch, code, ports=()):
    scratch.mkdir(exist_ok=True)
    start = "import os, socket, sys, pathlib; from tests.mutation.guard import confine"
    program = f"{start}; confine(pathlib.Path({str(scratch)!r}), lambda: {ports!r})\n{code}"
    return subprocess.run([sys.executable, "-c", program], cwd=CHECKOUT, capture_output=True, text=True)


def test_only_the_cases_own_port_is_reached(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as own, socket.create_server(("127.0.0.1", 0)) as other:
        connect = (
            f"socket.create_connection({own.getsockname()}); socket.create_connection({other.getsockname()})"
        )
        ended = confined(tmp_path, connect, [own.getsockname()[1]])
        assert f"may not connect to {other.getsockname()}" in ended.stderr
        own.accept()[0].close()
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_no_name_is_looked_up(tmp_path):
    # With this flag, even a broken guard would ask no resolver.
    ended = confined(tmp_path, "socket.getaddrinfo('localhost', None, flags=socket.AI_NUMERICHOST)")
    assert "may not look up localhost" in ended.stderr


@pytest.mark.parametrize(
    "escape",
    [
        "open('../out', 'w')",
        "os.mkdir('../out')",
        "os.rename('in', '../out')",
        "os.symlink('..', 'up'); open('up/out', 'w')",
        "os.open('out', os.O_CREAT, dir_fd=os.open('..', os.O_RDONLY))",
    ],
)
def test_files_are_written_in_the_scratch_folder_alone(tmp_path, escape):
    ended = confined(tmp_path / "scratch", f"open('in', 'w').close(); {escape}")
    assert "may not write" in ended.stderr
    assert (tmp_path / "scratch" / "in").exists()
    assert not (tmp_path / "out").exists()
