"""Helper: checks on media, atomic saves, and a record of paid jobs."""

import contextlib
import json
import os
import sys
import threading
from pathlib import Path


def is_whole_media(data):
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return data[-8:-4] == b"IEND"
    if data.startswith(b"\xff\xd8"):
        return data.endswith(b"\xff\xd9")
    if data[4:8] != b"ftyp":
        return False
    offset = 0
    while offset + 8 <= len(data):
        size = int.from_bytes(data[offset : offset + 4], "big")
        if size == 1:
            size = int.from_bytes(data[offset + 8 : offset + 16], "big")
        offset += size or len(data) - offset
    return offset == len(data)


def save(path, data):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{threading.get_ident()}.part")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return str(path)


def log(message):
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr, flush=True)


def record(job):
    """Show a paid job's id or link, and keep it in jobs.jsonl if the disk allows."""
    log(f"paid for {job}")
    with contextlib.suppress(OSError), Path("jobs.jsonl").open("a") as file:
        file.write(json.dumps({"job": job}) + "\n")
    return job
