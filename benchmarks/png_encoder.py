"""The PNG encoder beside pypng at compression 0, on 1024x1024 RGB."""

import io
import random
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import png
from timing import Comparison, best_seconds, report

from mediaconform.reference.binary import encode_png

EDGE = 1024


def measure() -> list[Comparison]:
    # Much of pypng's time is page faults, which end once the allocator keeps large freed blocks. So each
    # state gets a process of its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return [
            pool.submit(_compare, "new process", freed_bytes=0).result(),
            pool.submit(_compare, "after freeing 30 MiB", freed_bytes=30 << 20).result(),
        ]


def _compare(state: str, freed_bytes: int) -> Comparison:
    bytes(freed_bytes)
    pixels = random.Random(0).randbytes(EDGE * EDGE * 3)
    rows = [pixels[start : start + EDGE * 3] for start in range(0, len(pixels), EDGE * 3)]

    def ours() -> bytes:
        return encode_png(EDGE, EDGE, pixels)

    def theirs() -> bytes:
        file = io.BytesIO()
        png.Writer(EDGE, EDGE, greyscale=False, compression=0).write_packed(file, rows)
        return file.getvalue()

    seconds = [best_seconds(encode, repeats=20, loops=3) for encode in (ours, theirs)]
    for encode in ours, theirs:
        assert list(png.Reader(bytes=encode()).read()[2]) == rows
    return Comparison(f"Encode {EDGE}x{EDGE} RGB, {state}", seconds[0], "pypng", seconds[1], 2)


if __name__ == "__main__":
    report(measure())
